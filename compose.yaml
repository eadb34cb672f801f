# The website, the console and a crawl every 30 minutes, on Postgres. See docs/operations.md.
services:
  rulecrawler:
    build: .
    env_file: [.env]  # for RULECRAWLER_SECRET_*, RULECRAWLER_TRUSTED_PROXIES and the like
    environment:
      DATABASE_URL: postgresql://crawler@postgres/boards
      PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD=... into .env}
      RULECRAWLER_TIMEZONE: ${RULECRAWLER_TIMEZONE:-UTC}
    ports: ["127.0.0.1:8000:8000"]
    init: true
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: crawler
      POSTGRES_DB: boards
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD=... into .env}
    volumes: ["boards:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "crawler", "--dbname", "boards"]
      interval: 5s

volumes:
  boards:
