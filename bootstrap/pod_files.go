package bootstrap

import (
	"errors"
	"strings"

	"loupe/actors/message"
	"loupe/bootstrap/document"
)

// block is a block of the configuration file. Its values are whatever JSON can hold.
type block map[string]any

// with adds those of the keys whose text is not empty.
func (b block) with(texts map[string]string) block {
	for key, text := range texts {
		if text != "" {
			b[key] = text
		}
	}
	return b
}

// podFiles gathers what a worker needs of an environment: its configuration, and the files that this names.
type podFiles struct {
	files map[string]message.Secret
	err   error
}

func podFilesFor(e environmentConfig, loupeCAFile document.Path) (message.PodFiles, error) {
	if e.SASL != nil && (e.SASL.TokenFile != "" || e.SASL.Profile != "") {
		return message.PodFiles{Problem: "its sasl settings name a tokenFile or a profile, which exist only on the server's machine"}, nil
	}
	p := podFiles{files: make(map[string]message.Secret)}
	p.add(message.PodCAFile, loupeCAFile)
	top := block{"brokers": e.Brokers}.with(map[string]string{"timeout": e.Timeout.String()})
	p.addTLS(top, "kafka", e.TLS)
	if s := e.SASL; s != nil {
		sasl := block{}.with(map[string]string{
			"mechanism": string(s.Mechanism), "username": s.Username, "password": string(s.Password),
			"tokenUrl": s.TokenURL, "clientId": s.ClientID, "clientSecret": string(s.ClientSecret), "scopes": strings.Join(s.Scopes, " "), "audience": s.Audience,
			"region": s.Region, "accessKeyId": s.AccessKeyID, "secretAccessKey": string(s.SecretAccessKey), "sessionToken": string(s.SessionToken),
		})
		if s.Extensions != nil {
			sasl["extensions"] = s.Extensions
		}
		p.addTLS(sasl, "oauth", s.TLS)
		top["sasl"] = sasl
	}
	if r := e.SchemaRegistry; r != nil {
		registry := block{"urls": r.URLs}.with(map[string]string{"username": r.Username, "password": string(r.Password), "timeout": r.Timeout.String()})
		p.addTLS(registry, "registry", r.TLS)
		top["schemaRegistry"] = registry
	}
	text, err := document.Encode(document.YAML, top, func(_, text string) string { return document.EscapeAll(text) })
	p.files[message.PodConfigFile] = message.Secret(text)
	return message.PodFiles{Files: p.files}, errors.Join(p.err, err)
}

func (p *podFiles) addTLS(to block, prefix string, t *tlsConfig) {
	if t.on() {
		to["tls"] = block{"insecureSkipVerify": t.InsecureSkipVerify}.with(map[string]string{
			"serverName": t.ServerName, "caFile": p.add(prefix+"-ca.pem", t.CAFile),
			"certFile": p.add(prefix+"-cert.pem", t.CertFile), "keyFile": p.add(prefix+"-key.pem", t.KeyFile),
		})
	}
}

// add returns the copy's name, or nothing if there is no file to copy.
func (p *podFiles) add(name string, file document.Path) string {
	if file == "" {
		return ""
	}
	content, err := document.ReadText(string(file))
	p.files[name], p.err = message.Secret(content), errors.Join(p.err, err)
	return name
}
