export CGO_ENABLED = 0
# For every target, so that the tests and the build share what has been compiled.
export GOFLAGS += -trimpath

.PHONY: build dist test test-race test-postgres test-docker test-oracle test-cloud lint bench

build:
	go build -o bin/stackc ./cmd/stackc

TARGETS = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

dist:
	cmd/release/dist bin/dist $(TARGETS)

test:
	go test ./...

# The race detector alone needs cgo. It goes by the order of events, so one thread
# is enough; with more, it can crash on the fake timers of testing/synctest. The
# sweeps over whole collections of templates add minutes to it and no concurrency.
test-race:
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -cpu 1 -skip 'PublicTemplates|FormattingKeeps|RenderAsInHeat|EndlessWork|TheManual' ./...

# Starts PostgreSQL servers of its own, on private ports.
test-postgres:
	go test -tags postgres -run Postgres ./runtime/state/... ./cmd/stackc

# Makes and removes real containers, on the engine of ../shared/lab/docker-lab, which
# STACKC_TEST_DOCKER_HOST must name. Packages take turns, because each pushes images.
test-docker:
	go test -tags docker -run RealDocker -count 1 -p 1 -parallel 4 ./stdlib/docker ./cmd/stackc

# Compares stackc with real Heat, loaded from Debian's python3-heat, and runs real pre-commit.
# It also tries the .deb, and checks that stackc compiles for Windows and macOS.
test-oracle:
	go test -tags oracle -run Oracle ./...

# Creates and deletes real resources, so the cloud must be named on purpose.
# Packages take turns, because each compares the project before and after.
test-cloud:
	@test -n "$(STACKC_TEST_CLOUD)" || { echo "set STACKC_TEST_CLOUD to a cloud in clouds.yaml that tests may build in" >&2; exit 2; }
	go test -tags cloud -run Cloud -count 1 -p 1 -timeout 15m ./...

lint:
	go vet -tags cloud,docker,oracle,postgres ./...
	golangci-lint run ./...

# Times stackc beside Heat and OpenTofu; see docs/performance.md. SUITES picks some.
bench: build bin/peers/installed
	go run ./cmd/bench --cloud "$(STACKC_TEST_CLOUD)" $(SUITES)

bin/peers/installed: cmd/bench/install-peers
	$< $(@D)
