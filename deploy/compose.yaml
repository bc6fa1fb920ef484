# Redis, a bucket, shared workers and the dashboard. See docs/deploy.md.
name: visionq

x-settings: &settings
  VISIONQ_REDIS_URL: redis://:${REDIS_PASSWORD:?choose one with openssl rand -hex 24}@redis:6379/0
  VISIONQ_STORE: s3://visionq/store
  VISIONQ_STORE_ENDPOINT: http://store:8333
  VISIONQ_STORE_ACCESS_KEY: visionq
  VISIONQ_STORE_SECRET_KEY: ${STORE_SECRET_KEY:?choose one with openssl rand -hex 24}

x-visionq: &visionq
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true # reaps the browser's children
  restart: unless-stopped
  stop_grace_period: 40s # running jobs finish first
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis: { condition: service_healthy }
    store: { condition: service_healthy }

services:
  redis:
    image: redis:7.4
    command: [redis-server, /etc/redis.conf]
    configs: [{ source: redis, target: /etc/redis.conf }]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    volumes: ["redis:/data"]
    ports: ["${PUBLISH_ON:-127.0.0.1}:6379:6379"]
    restart: unless-stopped
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 5s

  store:
    image: chrislusf/seaweedfs:4.18
    entrypoint: [weed]
    command:
      - server
      - -dir=/data
      # Only S3 asks for a key, so the rest stays out of reach of the pages that are previewed.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -s3.config=/etc/s3.json
      - -volume.max=0
      - -master.volumeSizeLimitMB=256
      - -master.telemetry=false
    configs: [{ source: s3, target: /etc/s3.json }]
    volumes: ["store:/data"]
    ports: ["${PUBLISH_ON:-127.0.0.1}:8333:8333"]
    restart: unless-stopped
    healthcheck:
      # Healthy once the bucket exists, which the first check sees to.
      test: >-
        ask() { echo "$$1" | weed shell -master=127.0.0.1:9333; };
        ask s3.bucket.list | grep -qw visionq || { ask "s3.bucket.create -name visionq"; false; }
      interval: 10s
      start_period: 2m

  browser:
    <<: *visionq
    command: [worker, browser, --shared]
    shm_size: 1gb
    environment:
      <<: *settings
      # Docker's default seccomp profile forbids the namespaces that Chromium's sandbox is made of.
      VISIONQ_BROWSER_SANDBOX: ${VISIONQ_BROWSER_SANDBOX:-false}

  model:
    <<: *visionq
    command: [worker, model, --shared]
    environment:
      <<: *settings
      # Passed on when set. With none, text is read by local OCR.
      VISIONQ_PROVIDER:
      VISIONQ_API_KEY:
      VISIONQ_MODEL:
      VISIONQ_BASE_URL:

  web:
    <<: *visionq
    command: [web, --host, 0.0.0.0, --port, "9181"]
    environment:
      <<: *settings
      VISIONQ_WEB_PASSWORD: ${VISIONQ_WEB_PASSWORD:?choose one with openssl rand -hex 24}
    ports: ["${PUBLISH_ON:-127.0.0.1}:9181:9181"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9181/health')"]

configs:
  redis:
    content: |
      requirepass "${REDIS_PASSWORD:?}"
      dir /data
      appendonly yes
      maxmemory-policy noeviction
  s3:
    content: |
      {"identities": [{
        "name": "visionq",
        "credentials": [{"accessKey": "visionq", "secretKey": "${STORE_SECRET_KEY:?}"}],
        "actions": ["Read:visionq", "Write:visionq", "List:visionq"]
      }]}

volumes:
  redis:
  store:
