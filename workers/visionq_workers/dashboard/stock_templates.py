"""Edits to rq-dashboard's templates, which have no hooks for these."""

from jinja2.ext import Extension

EDITS = {
    "<%=": "<%-",  # escapes the value
    '<script type="text/javascript">': '<script nonce="{{ nonce() }}">',
    "url_for('static', filename='favicon.ico')": "url_for('rq_dashboard.favicon')",
    "<title>RQ dashboard</title>": "<title>visionq</title>",
    'navbar-brand">RQ-dashboard': 'navbar-brand">visionq',
    "</head>": """<link rel="stylesheet" href="{{ url_for('static', filename='visionq.css') }}"></head>""",
    "</body>": '{% include "notice.html" %}</body>',
    "Remove all jobs from this queue (<b>destructive</b>)": "Cancel every job in this list",
    "&nbsp;jobs</th>": "</th>",  # or the table of queues overflows
    "Select a queue from above to view all jobs currently pending on the queue.": "Click a number to list its jobs.",
    "Empty queue": "Cancel all",
    "modalConfirm('empty'": "modalConfirm('cancel all these jobs'",
    "modalConfirm('delete job'": "modalConfirm('cancel this job'",
    "contains all the queued jobs": "contains the {{ registry_name }} jobs",
}


class StockEdits(Extension):
    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        if name and name.startswith("rq_dashboard/"):
            for old, new in EDITS.items():
                source = source.replace(old, new)
        return source
