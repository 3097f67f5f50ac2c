export CGO_ENABLED = 0

.PHONY: build test test-race test-oracle test-cloud lint

build:
	go build -trimpath -o bin/stackc ./cmd/stackc

test:
	go test ./...

# The race detector alone needs cgo.
test-race:
	CGO_ENABLED=1 go test -race ./...

# Compares stackc with real Heat, loaded from Debian's python3-heat, and runs real pre-commit.
test-oracle:
	go test -tags oracle -run Oracle ./...

# Creates and deletes real resources, so the cloud must be named on purpose.
# Packages take turns, because each compares the project before and after.
test-cloud:
	@test -n "$(STACKC_TEST_CLOUD)" || { echo "set STACKC_TEST_CLOUD to a cloud in clouds.yaml that tests may build in" >&2; exit 2; }
	go test -tags cloud -run Cloud -count 1 -p 1 -timeout 15m ./...

lint:
	go vet -tags cloud,oracle ./...
	golangci-lint run ./...
