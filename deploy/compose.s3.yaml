# Keeps the blocks in S3:
# docker compose -f deploy/compose.yaml -f deploy/compose.s3.yaml up -d --scale worker=4
x-s3: &s3
  env_file: ${NIMGRID_BLOCKS_SECRET:?name a file of AWS_* variables}
  networks: [default, outside]

services:
  coordinator:
    <<: *s3
    environment:
      NIMGRID_BLOCKS: ${NIMGRID_BLOCKS:?write s3://BUCKET/PREFIX}

  worker: *s3

networks:
  outside:
