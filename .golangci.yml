version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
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
    depguard:
      rules:
        journal:
          files: ["**/journal/**"]
          deny:
            - {pkg: loupe/actors, desc: imports point down}
            - {pkg: loupe/http, desc: imports point down}
            - {pkg: loupe/bootstrap, desc: imports point down}
        actors:
          files: ["**/actors/**"]
          deny:
            - {pkg: loupe/http, desc: imports point down}
            - {pkg: loupe/bootstrap, desc: imports point down}
        each-actor:
          files: ["**/actors/*/**"]
          list-mode: lax
          allow: [loupe/actors/internal, loupe/actors/message]
          deny:
            - {pkg: loupe/actors, desc: actors never import each other}
        http:
          files: ["**/http/**"]
          deny:
            - {pkg: loupe/bootstrap, desc: imports point down}
            - {pkg: github.com/segmentio/kafka-go, desc: a handler asks an actor}
            - {pkg: github.com/twmb/franz-go, desc: a handler asks an actor}
            - {pkg: go.etcd.io/bbolt, desc: a handler reads through the journal}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
