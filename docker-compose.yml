# The server, PostgreSQL, Redis and any number of workers. See docs/deployment.md.
name: gradrill

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-gradrill: &gradrill
  <<: *confined
  build:
    context: .
    args:
      TORCH_INDEX: ${TORCH_INDEX:?Set it in .env to the index of the CPU builds of PyTorch}
  init: true
  read_only: true
  tmpfs: [/tmp]
  stop_grace_period: 1m

services:
  web:
    <<: *gradrill
    command: [gradrill, serve, --host, 0.0.0.0, --processes, "${WEB_PROCESSES:-2}"]
    environment:
      GRADRILL_DATABASE_URL: postgresql://gradrill:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/gradrill
      GRADRILL_BROKER_URL: &broker redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379/0
      GRADRILL_WORKERS: ${WEB_JOBS:-16}
      GRADRILL_LIBRARIES: ${GRADRILL_LIBRARIES:-}
      GRADRILL_METRICS_HOST: ${GRADRILL_METRICS_HOST:-}
      GRADRILL_METRICS_PORT: ${GRADRILL_METRICS_PORT:-}
      GRADRILL_URL: ${GRADRILL_URL:-}
      GRADRILL_TRUSTED_PROXIES: ${GRADRILL_TRUSTED_PROXIES:-}
      GRADRILL_PASSWORDS: ${GRADRILL_PASSWORDS:-}
      GRADRILL_OPEN_SIGNUP: ${GRADRILL_OPEN_SIGNUP:-}
      GRADRILL_SMTP_URL: ${GRADRILL_SMTP_URL:-}
      GRADRILL_MAIL_FROM: ${GRADRILL_MAIL_FROM:-}
    ports: ["${WEB_ADDRESS:-127.0.0.1:8000}:8000"]
    networks: [public, storage, grading]
    volumes: [backups:/data]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/readyz")
      interval: 10s
      start_period: 2m

  worker:
    <<: *gradrill
    command: [gradrill, worker]
    environment:
      GRADRILL_BROKER_URL: *broker
      GRADRILL_WORKERS: ${WORKER_SLOTS:-8}
      GRADRILL_LIBRARIES: ${GRADRILL_LIBRARIES:-}
    networks: [grading]
    depends_on:
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, gradrill, worker, --check]
      interval: 30s
      start_period: 1m

  postgres:
    <<: *confined
    image: postgres:15-bookworm
    user: postgres
    environment:
      POSTGRES_USER: gradrill
      POSTGRES_DB: gradrill
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
    networks: [storage]
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, since the image first runs a temporary server that has only a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, gradrill]
      interval: 5s
      start_period: 1m

  # It holds nothing that cannot be sent again, so it saves nothing.
  redis:
    <<: *confined
    image: redis:7-bookworm
    user: redis
    command: [redis-server, --save, "", --maxmemory, 512mb, --requirepass, "${REDIS_PASSWORD:?Set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in .env}
    networks: [grading]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

networks:
  public:
  storage:
    internal: true
  grading:
    internal: true

volumes:
  backups:
  database:
