package uplink

import (
	"cmp"
	"slices"
	"strings"

	"loupe/actors/internal/kafka"
)

// keys names the settings of one connection, for the cures.
type keys struct {
	environment         string // empty for what belongs to the whole server
	address, tls, login string
}

// cause is known by its words, because most clients keep only the text of an error, so that
// nothing of a request can leak. In a cure, {address}, {tls} and {login} stand for the keys.
type cause struct {
	signs   []string
	setting string
	cure    string
	refusal bool
}

// causes has the more telling first.
var causes = []cause{
	{[]string{kafka.ErrWantsTLS.Error()}, "{tls}", "add 'tls: true', or tls.caFile for a private authority; or give a plaintext listener's port", false},
	{[]string{kafka.ErrWantsPlaintext.Error()}, "{tls}", "remove tls, or give the port of a TLS listener", false},
	{[]string{kafka.ErrWantsLogin.Error()}, "sasl", "add sasl, with a mechanism and its credentials", false},
	{[]string{kafka.ErrWantsOtherLogin.Error()}, "sasl", "check sasl.mechanism, and {login}", false},
	{[]string{"takes no SASL login"}, "sasl", "remove sasl, or give the port of a SASL listener", false},
	{[]string{"this listener takes"}, "sasl.mechanism", "choose a mechanism that the listener takes", false},
	{[]string{kafka.ErrWantsCertificate.Error(), "tls: certificate required", "tls: bad certificate", "tls: unknown certificate", "tls: expired certificate"},
		"{tls}.certFile", "set {tls}.certFile and {tls}.keyFile to a valid pair from an authority that the server trusts", true},
	{[]string{"signed by unknown authority", "certificate is not trusted"}, "{tls}.caFile", "set {tls}.caFile to the authority that signed the server's certificate", true},
	{[]string{"certificate is valid for", "certificate is not valid for", "contain any IP SANs", "legacy Common Name"},
		"{tls}.serverName", "use a name that the certificate has, in {address} or in {tls}.serverName", true},
	{[]string{"has expired or is not yet valid"}, "{tls}", "have the server's certificate renewed, or correct this machine's clock", false},
	{[]string{"does not look like a TLS handshake", "does not speak HTTPS"}, "{address}", "the port does not speak TLS; correct the scheme or the port in {address}", false},
	{[]string{"malformed HTTP response", "HTTP 400"}, "{address}", "the port may speak TLS; try https:// in {address}", false},
	{[]string{"refused our login", "refused Loupe's login", "Invalid Credentials", "invalid_client", "answered 401", "says: Unauthorized"}, "{login}", "correct {login}", true},
	{[]string{"no such host", "could not be resolved", "server misbehaving", "lookup "}, "{address}", "the name was not found; correct {address}, or this machine's DNS", false},
	{[]string{"connection refused", "actively refused"}, "{address}", "nothing listens there; start the service, or correct the host and port in {address}", false},
	{[]string{"in time", "timeout", "deadline exceeded", "no route to host", "unreachable"}, "{address}", "check {address}, and any firewall on the way", false},
	{[]string{"HTTP 404", "404 Not Found"}, "{address}", "something else answers there; check the port and the path in {address}", false},
	{[]string{"search ", "may not read"}, "ldap.userBase", "check ldap.userBase and ldap.groupBase, and that ldap.bindDN may read them", false},
	{[]string{"issuer"}, "{address}", "give the issuer exactly as the provider states it", false},
}

func (k keys) named(setting string) string {
	if k.environment == "" {
		return setting
	}
	return k.environment + ": " + setting
}

// judge gives the finding for one address. An empty problem means that it works.
func (k keys) judge(address, problem string) Finding {
	if problem == "" {
		return Finding{Verdict: Sound, Setting: k.named(k.address), Address: address, Text: "answers"}
	}
	found := cause{setting: "{address}", cure: "check {address}, and the service's own log"}
	if i := slices.IndexFunc(causes, func(c cause) bool {
		return slices.ContainsFunc(c.signs, func(sign string) bool { return strings.Contains(problem, sign) })
	}); i >= 0 {
		found = causes[i]
	}
	fill := strings.NewReplacer("{address}", k.address, "{tls}", cmp.Or(k.tls, k.address), "{login}", cmp.Or(k.login, k.address)).Replace
	return Finding{Verdict: Failed, Setting: k.named(fill(found.setting)), Address: address, Text: problem, Cure: fill(found.cure), refusal: found.refusal}
}

func textOf(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
