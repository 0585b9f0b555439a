version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - misspell
    - nilnesserr
    - nolintlint
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    staticcheck:
      dot-import-whitelist: [loupe/scenarios/harness]
      # Errors are shown to people, and may begin with a name such as Kafka or end in a question.
      checks: [all, -ST1005]
      # kafka-go's interface spells it ApiKey.
      initialisms: [ACL, HTTP, ID, JSON, SQL, TLS, URL]
    misspell:
      locale: UK
      mode: restricted
    # The import directions of docs/architecture.md. A name that ends in $ is that package alone.
    depguard:
      rules:
        product:
          files: ["!**/scenarios/**", "!$test"]
          deny:
            - {pkg: loupe/scenarios, desc: imports point down}
        bootstrap-parts:
          files: ["**/bootstrap/*/**", "!**/bootstrap/loupe/**", "!$test"]
          deny:
            - {pkg: loupe/bootstrap$, desc: imports point down}
        http:
          files: ["**/http/**"]
          list-mode: lax
          allow: [loupe/actors$, loupe/actors/message]
          deny:
            - {pkg: loupe/bootstrap, desc: imports point down}
            - {pkg: loupe/actors/, desc: a handler knows only actors and actors/message}
            - {pkg: github.com/segmentio/kafka-go, desc: a handler asks an actor}
            - {pkg: github.com/twmb/franz-go, desc: a handler asks an actor}
            - {pkg: go.etcd.io/bbolt, desc: a handler reads through the journal}
        console:
          files: ["**/http/console/**"]
          deny:
            - {pkg: loupe/, desc: the console is only files}
        actors:
          files: ["**/actors/**"]
          deny:
            - {pkg: loupe/http, desc: imports point down}
            - {pkg: loupe/bootstrap, desc: imports point down}
            - {pkg: github.com/labstack/echo, desc: "Lenses' wire stays in http"}
            - {pkg: go.etcd.io/bbolt, desc: what lasts goes through the journal}
        each-actor:
          files: ["**/actors/*/**"]
          list-mode: lax
          allow: [loupe/actors/internal, loupe/actors/message]
          deny:
            - {pkg: loupe/actors, desc: actors never import each other}
        kafka-client:
          files: ["**/actors/**", "!**/stream/runner/**", "!**/internal/kafka/access.go", "!$test"]
          deny:
            - {pkg: github.com/twmb/franz-go/pkg/kgo, desc: only runners use it; kafka-go carries the rest}
        sql-parser:
          files: ["**/sql/syntax/**", "**/sql/eval/**", "**/sql/function/**", "!$test"]
          deny:
            - {pkg: loupe/actors/internal/sql/plan, desc: a plan is made of these}
            - {pkg: loupe/actors/internal/sql/run, desc: only a plan is run}
        message:
          files: ["**/actors/message/**"]
          deny:
            - {pkg: loupe/actors/internal, desc: imports point down}
        journal:
          files: ["**/journal/**"]
          deny:
            - {pkg: loupe/actors, desc: imports point down}
            - {pkg: loupe/http, desc: imports point down}
            - {pkg: loupe/bootstrap, desc: imports point down}
        samples:
          files: ["**/journal/samples/**"]
          deny:
            - {pkg: loupe/journal$, desc: imports point down}
        folds:
          files: ["**/journal/state/**", "**/journal/event/**"]
          list-mode: lax
          allow: [loupe/journal/event]
          deny:
            - {pkg: loupe/, desc: imports point down}
            - {pkg: go.etcd.io/bbolt, desc: a fold is pure}
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^journal\.Journal\.(Append.*|Archive|Close|Seal|Secrets|Unseal|SetBookmark|DropBookmark)$
          msg: a handler only reads the journal's events
  exclusions:
    rules:
      - {linters: [forbidigo], path-except: ^http/}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
