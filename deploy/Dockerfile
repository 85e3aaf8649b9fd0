# Build from the root of the repository: docker build -f deploy/Dockerfile -t braid .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /image/braid ./cmd/braid && mkdir /image/tmp /image/data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /image/ /
USER 65532:65532
WORKDIR /data
EXPOSE 32010 9090
ENTRYPOINT ["/braid"]
CMD ["serve", "--help"]
