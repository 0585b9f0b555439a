// Package scenarios tests Loupe from outside, one file per user story.
//
// Every scenario runs a Loupe process and speaks HTTP to it. Behind it is the embedded broker,
// or with the build tag real, the Apache Kafka of package stack. Files that end in
// _embedded_test.go need a broker that misbehaves on cue; those that end in _real_test.go need
// what only Kafka has.
package scenarios
