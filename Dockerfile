# PostgreSQL's official image with senzing_tune and its command installed:
#   docker build --build-arg PG=18 --tag senzing-postgres .
# The package tests run the make commands, but no test builds or starts the image itself.
ARG PG=18

FROM postgres:$PG AS build
RUN apt-get update && apt-get install --yes --no-install-recommends \
    make g++ pkgconf libpq-dev libcli11-dev nlohmann-json3-dev "postgresql-server-dev-$PG_MAJOR"
ENV PG_CONFIG=/usr/lib/postgresql/$PG_MAJOR/bin/pg_config DESTDIR=/staged
WORKDIR /source
COPY . .
RUN make --jobs="$(nproc)" install install-client

FROM postgres:$PG
COPY --from=build /staged/ /
