"""What a spec may use at submit to fix its inputs."""

from collections.abc import Callable
from dataclasses import dataclass

from visionq_core.errors import ExpiredJob
from visionq_core.home import Home
from visionq_core.jobs.base import Result
from visionq_core.jobs.ids import parse_reference
from visionq_core.jobs.order import Caller
from visionq_core.settings import Settings
from visionq_core.store import Store


@dataclass
class Staging:
    caller: Caller
    settings: Settings
    home: Home
    store: Store
    result_of: Callable[[str], Result]

    def image(self, source: str) -> str:
        """Put any kind of image argument into the store, so that a later edit cannot change the job."""
        if reference := parse_reference(source):
            path = self.result_of(reference[0]).picture(reference[1]).path
            if not self.store.keep(path):
                raise ExpiredJob(f"The picture of {source} has expired. Take it again.")
            return str(path)

        from visionq_core.imaging import decode, sources  # Pillow is slow to import

        data = sources.read(source, self.caller, self.settings, self.store)
        header = decode.inspect(data, self.settings, sources.label(source))
        return str(self.store.put(data, f".{header.format}"))
