# Postgres with pgvector, in place of the embedded server. See docs/database.md.
services:
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    environment:
      POSTGRES_DB: vecstore
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    command: postgres -c shared_buffers=1GB -c max_wal_size=8GB -c work_mem=128MB -c jit=off
    # Parallel queries outgrow the default of 64 MB.
    shm_size: 1gb
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    volumes:
      - data:/var/lib/postgresql
    healthcheck:
      # Over TCP, which stays closed while the image initialises a new volume.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres, --dbname=vecstore]
      interval: 5s
      timeout: 5s
      retries: 20

volumes:
  data:
