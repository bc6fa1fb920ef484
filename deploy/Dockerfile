# One image for the shared workers and the dashboard. Its context is the repository's root.
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        chromium-headless-shell fonts-liberation fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/*

RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --constraint /source/constraints.txt "/source[s3]"

RUN useradd --create-home --uid 10001 visionq
USER 10001
WORKDIR /home/visionq
ENV VISIONQ_HOME=/home/visionq/state VISIONQ_AUTOSTART=false

ENTRYPOINT ["visionq"]
CMD ["--help"]
