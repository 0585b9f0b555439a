version: "3"

tasks:
  demo:
    desc: Run Loupe on an embedded cluster
    deps: [console]
    cmd: go run ./bootstrap/loupe demo {{.CLI_ARGS}}

  build:
    desc: Build ./loupe
    deps: [console]
    cmd: go build -o loupe ./bootstrap/loupe

  release:
    desc: Build archives with checksums in ./dist (to choose, add -- -version v1.2.0 -targets linux/amd64)
    deps: [console]
    cmd: go run ./bootstrap/release {{.CLI_ARGS}}

  console:
    desc: Build the web console, which the next binary embeds; needs Node.js
    cmd: go generate ./...

  test:
    desc: Run the tests that need only Go (for the race detector, add -- -race)
    cmd: go test {{.CLI_ARGS}} ./...

  test:console:
    desc: Drive the console in Chromium; needs task console, chromium and nginx
    dir: http/console
    cmd: npm test --silent -- {{.CLI_ARGS}}

  test:real:
    desc: Run the scenarios on Apache Kafka; needs JDK 17, Maven, kcat, sqlite3 and Python
    cmd: go test -tags real -count 1 -p 1 -timeout 25m {{.CLI_ARGS}} ./scenarios/stack ./scenarios/directory ./scenarios/operate ./scenarios

  test:long:
    desc: Search millions of records on Apache Kafka, beside kcat and jq, run processors through faults and beside Kafka Streams, and measure a journal of 5 million events and the console with 5,000 topics; run a processor on a Kubernetes control plane, which needs micromamba
    cmds:
      - go test -tags real -run '^$' -bench Search -benchtime 1x -timeout 60m {{.CLI_ARGS}} ./scenarios/bench
      - task: test:long:processors
      - task: test:long:api
      - task: test:long:fuzz
      - task: chaos
      - task: test:long:old-kafka
      - task: test:long:limits
      - go test -run '^$' -bench Journal -benchtime 1x -timeout 60m {{.CLI_ARGS}} ./scenarios/bench -events 5000000
      - go test -tags real -count 1 -run Kubernetes {{.CLI_ARGS}} ./scenarios -kubernetes
      - task: test:long:release
      - task: console
      - npm --prefix http/console run --silent bench

  test:long:processors:
    desc: The part of test:long that runs processors
    cmds:
      - go test -tags real -run ProcessorFaults -count 1 -v -timeout 60m ./scenarios/bench {{.CLI_ARGS}}
      - go test -tags real -run '^$' -bench 'Processor|ManyKeys' -benchtime 1x -timeout 60m ./scenarios/bench {{.CLI_ARGS}}

  test:long:api:
    desc: Send generated requests to every route with schemathesis, and fail on a 5xx; needs Python with venv
    cmd: go test -run Schemathesis -count 1 -v -timeout 60m ./scenarios -api-examples 25 {{.CLI_ARGS}}

  test:long:fuzz:
    desc: Run each fuzz target for two minutes (for another time, add -- -fuzztime 10s)
    cmd: |
      # Unbounded, shrinking the inputs that it keeps would take most of the two minutes.
      git grep -oE '^func Fuzz\w+' -- '*_test.go' | while IFS=': ' read -r file _ target; do
        go test -run '^$' -fuzz "^$target\$" -fuzztime 2m -fuzzminimizetime 200x "./$(dirname "$file")" {{.CLI_ARGS}}
      done

  chaos:
    desc: Put Loupe on Apache Kafka through every kind of fault, and kill it 200 times (to choose, add -- -seed 7 -rounds 1 -kills 30); needs Linux on amd64
    cmd: go test -tags real -run LongChaos -count 1 -v -timeout 60m ./scenarios/chaos {{.CLI_ARGS}}

  test:long:old-kafka:
    desc: The part of test:long that runs the real scenarios on Kafka 3.9 with ZooKeeper
    cmd: go test -tags real -count 1 -p 1 -timeout 40m ./scenarios/operate ./scenarios -old-kafka {{.CLI_ARGS}}

  test:long:release:
    desc: The part of test:long that builds a release, and runs it, its deployment files and the README in a clone; needs Linux, systemd-analyze, prometheus, bash-completion, zsh, fish and micromamba
    deps: [console]
    cmds:
      - go run ./bootstrap/release
      - go test -count 1 -v -run '^TestRelease' -timeout 60m ./scenarios -release {{.CLI_ARGS}}

  test:long:limits:
    desc: The part of test:long that tries each limit just under and just over, under a memory cap; needs Linux
    cmd: go test -run '^TestLimits' -count 1 -v -timeout 30m ./scenarios/bench -limits {{.CLI_ARGS}}

  lint:
    desc: Check the types, the formatting and the linter's rules
    cmds:
      - go build ./...
      - go mod tidy -diff
      - |
        unformatted=$(gofmt -l $(git ls-files --cached --others --exclude-standard '*.go'))
        [ -z "$unformatted" ] || { echo "gofmt would change: $unformatted"; exit 1; }
      - golangci-lint run
      - golangci-lint run --build-tags real ./scenarios/...
      - npm --prefix http/console run --silent check

  bench:
    desc: Measure the figures in docs/performance.md, and print each table with its targets; needs Linux, JDK 17, Maven and kcat
    vars:
      REPEATED: ^Benchmark(Append|Sweep|Rules|Masking|ListWithFormats)$
    silent: true
    cmd: |
      tables=$(mktemp)
      failed=0
      measure() { go test -run '^$' -timeout 20m ./scenarios/bench "$@" -tables "$tables" {{.CLI_ARGS}} || failed=1; }
      measure -bench '{{.REPEATED}}' -benchtime 5x
      measure -bench . -skip '{{.REPEATED}}|^BenchmarkJournal' -benchtime 1x
      measure -bench FreshLag -tags real -benchtime 1x
      go test -run '^$' -bench PermissionCheck ./actors/message || failed=1
      cat "$tables"
      rm "$tables"
      exit $failed

  stack:
    desc: Start Apache Kafka on loopback and leave it running until Ctrl-C (for 3.9 with ZooKeeper, add -- -old-kafka)
    cmd: go run ./scenarios/stack/up {{.CLI_ARGS}}
