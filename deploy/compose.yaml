# docker compose -f deploy/compose.yaml up -d --scale worker=4
x-nimgrid: &nimgrid
  image: ${NIMGRID_IMAGE:-nimgrid}
  restart: unless-stopped
  stop_grace_period: 20s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  coordinator:
    <<: *nimgrid
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args: [BUILD_IMAGE, RUNTIME_IMAGE]
    command:
      - coordinator
      - --listen=0.0.0.0:7070
      - --advertise=coordinator
      - --worker-access=/credentials/worker-access.json
    volumes:
      - store:/data
      - credentials:/credentials
    healthcheck:
      test: [CMD, nimgrid, workers, --access=/data/store/reader-access.json]
      interval: 5s
      timeout: 10s
      start_period: 10m

  worker:
    <<: *nimgrid
    command:
      - worker
      - --access=/credentials/worker-access.json
      - --threads=${NIMGRID_THREADS:-2}
      - --memory=${NIMGRID_MEMORY:-2GB}
    depends_on:
      coordinator: { condition: service_healthy }
    volumes:
      - memo:/data
      - credentials:/credentials:ro

networks:
  default:
    internal: true

volumes:
  store:
  # Workers see their own credential, and not the store.
  credentials:
  memo:
