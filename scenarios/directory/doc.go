// Package directory has the scenarios of people who log in through LDAP or OpenID Connect. They
// stand apart because they need slapd, with the tag real, and never Apache Kafka.
package directory
