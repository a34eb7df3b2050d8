# Needs tfleet.yaml and .env beside it. See docs/deployment.md.
x-tfleet: &tfleet
  build: .
  restart: unless-stopped
  depends_on:
    postgres: { condition: service_healthy }
  volumes:
    - ./tfleet.yaml:/etc/tfleet/tfleet.yaml:ro

x-database: &database
  DATABASE_URL: postgres://tfleet:${POSTGRES_PASSWORD:?}@postgres:5432/tfleet

services:
  # Serves pages, and holds no credential for a bucket or a repo.
  web:
    <<: *tfleet
    command: [serve, --host, 0.0.0.0, --no-scan]
    ports: ['127.0.0.1:3000:3000']
    environment:
      <<: *database
      TFLEET_SESSION_SECRET:
      TFLEET_OIDC_CLIENT_SECRET:
      TFLEET_API_TOKENS:
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/api/ready').then(({ ok }) => process.exit(ok ? 0 : 1))"]

  # Reads the sources, and listens on no port. Add more with `--scale worker=N`.
  worker:
    <<: *tfleet
    command: [worker]
    environment:
      <<: *database
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_SESSION_TOKEN:
      AWS_REGION:

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tfleet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ['database:/var/lib/postgresql/data']
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tfleet]
      interval: 5s

volumes:
  database:
