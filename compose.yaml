# Headrace on Postgres. Untested with a Docker engine: see docs/installing.md.
services:
  headrace:
    build: .
    environment:
      DATABASE_URL: postgres://headrace@postgres/headrace
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      HEADRACE_HOSTS: ${HEADRACE_HOSTS:-}
      HEADRACE_ORIGINS: ${HEADRACE_ORIGINS:-}
    ports:
      # Keys travel in the clear, so other machines should come through a proxy with TLS.
      - 127.0.0.1:4000:4000
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: headrace
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image's first start runs a passing server on the Unix socket alone.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "headrace"]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

volumes:
  postgres:
