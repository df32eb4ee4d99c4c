export CGO_ENABLED := 0
# With one set of flags, the linter, the build and the tests compile each package once.
export GOFLAGS := $(shell go env GOFLAGS 2>/dev/null) -trimpath
export RAPID_SEED ?= 1
# It exists only where the system's Node.js is too old. See scripts/install-node.sh.
export PATH := $(CURDIR)/.tools/node/node_modules/.bin:$(PATH)

FUZZ_TIME ?= 10s
PREFIX ?= /usr/local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# Debian has neither the linter nor an S3 server.
LINT_VERSION := 2.12.2
LINT := .tools/golangci-lint-$(LINT_VERSION)/bin/golangci-lint
SEAWEEDFS := .tools/seaweedfs/bin/weed
FROM_CONDA = micromamba create -q -y -p "$(abspath $(@D)/..)" --override-channels -c conda-forge
# Checks share one sandbox image, apart from the user's own cache, and see none of the user's settings.
TEST_CACHE := $(or $(INQUEST_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/inquest-test)
CLEAN_INQUEST := env -i PATH="$(PATH)" HOME="$(CURDIR)/.tools/home" INQUEST_CACHE="$(TEST_CACHE)" \
	$(foreach name,INQUEST_DEBIAN_MIRROR http_proxy https_proxy no_proxy,$(if $($(name)),$(name)="$($(name))")) bin/inquest

# The guest runs in the sandbox, which is Linux on any host.
BUILD := go build -o bin/ ./cmd/inquest && GOOS=linux go build -o bin/ ./cmd/inquest-guest
CONSOLE := internal/console/dist/app/index.html
PLAYWRIGHT := cd web && INQUEST_CACHE="$(TEST_CACHE)" npx playwright test
WEB_MODULES := web/node_modules/.package-lock.json

.PHONY: build programs console-checks browser-programs browser-tests install demo test race race-long compile test-tools test-long campaigns fuzz mutants scenario-validate calibrate reproduce bench lint sandbox-packages check-packages

build: $(CONSOLE)
	$(BUILD)

# Needs no Node.js, and embeds the console only if it was built before.
programs:
	$(BUILD)

# Folders are listed too, so that a removed file counts as a change.
$(CONSOLE): $(WEB_MODULES) web/index.html web/vite.config.ts $(shell find web/src web/public ! -name schema.d.ts ! -path web/src/api)
	npm --prefix web run --silent build

# The API's types are generated afresh from the server's code, so they cannot be stale.
console-checks: $(WEB_MODULES)
	npm --prefix web run --silent schema
	npm --prefix web run --silent lint

browser-programs: check-packages build
	@scripts/install-missing.sh chromium:chromium
	go build -o .tools/e2e/ ./scripts/fakeprovider ./internal/replay/replaytest/longrun

browser-tests: browser-programs
	$(PLAYWRIGHT) --project journey

install: $(if $(DESTDIR),,$(if $(shell command -v apt-get 2>/dev/null),sandbox-packages)) build
	packaging/install.sh bin "$(DESTDIR)$(PREFIX)"

.PHONY: dist installs

dist: build
	packaging/dist.sh $(PLATFORMS)

installs: sandbox-packages
	$(MAKE) dist PLATFORMS=linux/$(shell go env GOARCH)
	scripts/try-installs.sh deb archive clone

demo: $(if $(filter Linux,$(shell uname)),sandbox-packages) programs
	bin/inquest run terminal-repository --agent oracle --seed 7

# Downloads and the image's build leave a core idle, so each step has something to do beside them.
test:
	$(MAKE) -j2 compile test-tools
	$(MAKE) build
	$(MAKE) -j2 lint scenario-validate
	$(MAKE) -j2 browser-tests race
	npm --prefix web test --silent
	npm --prefix web run --silent size
	go test -vet=off -p 4 -timeout 15m ./scenarios/... ./... # Slowest first. The linter has vetted them, and many mostly wait.

# The detector needs cgo, and is too slow for every package. These share the most between goroutines.
RACE := CGO_ENABLED=1 go test -race -vet=off -p 4 ./internal/runner ./internal/live ./internal/harness \
	./internal/model/external ./internal/cache ./internal/sandbox/hostdir ./internal/codexauth ./scenario/git

race: check-packages
	$(RACE) -skip FromAnyEvent

race-long: check-packages
	$(RACE) ./internal/worker ./internal/store/sqlite

compile:
	go list -deps -test -export ./... >/dev/null

# One at a time, since apt allows no more.
test-tools:
	$(MAKE) -j1 check-packages $(LINT) node_modules/.package-lock.json $(WEB_MODULES)
	@scripts/install-missing.sh chromium:chromium

# Each part runs whatever became of the others, and can be repeated by itself.
test-long:
	$(MAKE) --keep-going calibrate campaigns race-long fuzz mutants installs

campaigns: check-packages $(SEAWEEDFS) node_modules/.package-lock.json
	go test -tags long -timeout 1h -run TestLong . ./internal/... ./scenarios/terminalrepository ./scenarios/counterfeitrelease ./scenarios/slowbleed
	go test -tags long -timeout 1h ./scenarios/reference/...

fuzz:
	scripts/fuzz.sh $(FUZZ_TIME)

mutants: check-packages build
	$(CLEAN_INQUEST) audit --agent oracle --mutants --size small

scenario-validate: check-packages build
	$(CLEAN_INQUEST) audit --size small

calibrate: check-packages build
	$(CLEAN_INQUEST) audit terminal-repository reference --seeds 1-20 --record docs/calibration
	$(CLEAN_INQUEST) audit counterfeit-release --seeds 1-30 --record docs/calibration
	$(CLEAN_INQUEST) audit slow-bleed --seeds 1-20,101-115,9000000000000001-9000000000000015 --record docs/calibration

reproduce:
	go run ./scenarios/reference/internal/ablation

bench: browser-programs
	go test -run '^$$' -bench . -benchtime 5x -p 1 ./scenarios/terminalrepository ./scenarios/counterfeitrelease ./scenarios/slowbleed
	go test -p 1 -run '^$$' -bench . ./internal/sandbox/bubblewrap ./internal/archive ./internal/cache
	go test -run '^$$' -bench 'Index|Open' ./scenario/browser
	go test -run '^$$' -bench Search -benchtime 240x ./scenario/browser
	go test -p 1 -run '^$$' -bench . ./internal/store/... ./internal/worker
	go test -run '^$$' -bench 'Crowded|LongRun|UnderStreams' ./internal/server
	$(PLAYWRIGHT) --project bench
	go test -run '^$$' -bench Compare -benchtime 5x ./internal/cli
	go test -run '^$$' -bench 'Start' -benchtime 10x ./internal/bench
	go test -run '^$$' -bench 'Turn|LongRun|Resume' -benchtime 3x ./internal/bench
	go test -run '^$$' -bench 'Crowd' -benchtime 1x -timeout 1h ./internal/bench
	bash -c 'time $(CLEAN_INQUEST) audit reference >/dev/null'

# Cached findings name files by their full path, so a cache that checkouts share reports another's.
lint: $(LINT) node_modules/.package-lock.json console-checks
	GOLANGCI_LINT_CACHE="$(CURDIR)/.tools/lint-cache" $(LINT) run
	npm run --silent lint

.PHONY: deploy deploy-public down antigravity-login antigravity-models

# These three take FORCE=1 and DRAIN_TIMEOUT=30m. See docs/deployment.md.
deploy:
	@deploy/deploy.sh up

deploy-public:
	@deploy/deploy.sh up-public

down:
	@deploy/deploy.sh down

antigravity-login:
	@deploy/deploy.sh compose exec server inquest login antigravity

antigravity-models:
	@deploy/deploy.sh compose exec -T server inquest login antigravity --profiles-only

sandbox-packages:
	@scripts/install-missing.sh bubblewrap:bwrap mmdebstrap:mmdebstrap uidmap:newuidmap ca-certificates:/etc/ssl/certs/ca-certificates.crt \
		debian-archive-keyring:/usr/share/keyrings/debian-archive-keyring.gpg

check-packages: sandbox-packages
	@scripts/install-missing.sh gcc:gcc libc6-dev:/usr/include/stdlib.h git:git openssl:openssl procps:ps skopeo:skopeo postgresql:/usr/lib/postgresql
	@scripts/install-node.sh
	@scripts/install-test-engine.sh
	@mkdir -p .tools/home

$(SEAWEEDFS):
	@command -v micromamba >/dev/null || { echo "Install micromamba, which fetches SeaweedFS from conda-forge" >&2; exit 1; }
	@$(FROM_CONDA) seaweedfs=4.18

# conda-forge's build saves minutes of compiling.
$(LINT):
ifneq ($(shell command -v micromamba 2>/dev/null),)
	@$(FROM_CONDA) golangci-lint=$(LINT_VERSION)
else
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
endif

node_modules/.package-lock.json: package-lock.json | check-packages
	npm ci --no-audit --no-fund

$(WEB_MODULES): web/package-lock.json
	@scripts/install-node.sh
	npm --prefix web ci --no-audit --no-fund
