# docs/configuration.md has every key. Keep secrets in loupe.env, and write ${NAME} here.
name: production
brokers: [kafka.example.com:9092]

# Read docs/security.md before you open this to a network.
listen: 127.0.0.1:9991
