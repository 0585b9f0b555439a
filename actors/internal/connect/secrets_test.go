package connect

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"loupe/actors/message"
	"loupe/journal/event"
)

func secretsIn(config Config, typed ...string) Secrets {
	s := Secrets{config: config, typed: make(map[string]bool)}
	for _, key := range typed {
		s.typed[key] = true
	}
	return s.knowing(config)
}

// In these values, what stands between « and » is to be masked.
func TestOnlySecretsAreMasked(t *testing.T) {
	for _, row := range [][2]string{
		{"connection.password", "«p w»"},
		{"AWS_SECRET_ACCESS_KEY", "«k»"},
		{"basic.auth.user.info", "«a:b»"},
		{"handshake", "«typed»"},
		{"db.password", "«x${file:/a:b}»"},
		{"db.password", "«${NO_PROVIDER}»"},
		{"db.password", "${file:/etc/secrets:password}"},
		{"db.password", ""},
		{"name", "http://a:b@c"},
		{"key.converter", "org.example.TokenConverter"},
		{"oauth.token.endpoint.url", "https://id.example.com:8443/token?mail=a@b"},
		{"url", "mongodb://u:«p@ss:1»@a:1,b:2/db"},
		{"url", "amqp://u:«a/b»@host"},
		{"url", "http://a:80,http://u:«p»@b"},
		{"url", "https://«ghp_1»@example.com/repo"},
		{"url", "redis://:«p»@host"},
		{"url", "postgres://${vault:db/x:user}:${vault:db/x:password}@host/db"},
		{"url", "jdbc:mysql://h/db?user=u&Password=«p»&ssl=true"},
		{"url", "jdbc:sqlserver://h;password={«a;b»};encrypt=true"},
		{"url", "jdbc:oracle:thin:scott/«tiger»@h:1521:x"},
		{"producer.override.sasl.jaas.config", `Plain required username="u" password = "«a \" ;b»";`},
		{"producer.override.sasl.jaas.config", `Plain required username='u' password='${file:/a:b}';`},
		{"headers", `{"api_key": "«k»", "Accept": "x"}`},
		{"headers", "Accept:x|X-API-Key:«k»|Host:h"},
		{"headers", "PRIVATE-TOKEN: «k»"},
		{"headers", "Authorization: Token «t»"},
		{"connect.cosmos.master.key", "«k»"},
		{"azure.eventhubs.sas.key", "«k»"},
		{"headers", "Authorization: Bearer «t»,Accept: x"},
	} {
		key := row[0]
		value, want := strings.NewReplacer("«", "", "»", "").Replace(row[1]), row[1]
		if before, rest, secret := strings.Cut(want, "«"); secret {
			_, after, _ := strings.Cut(rest, "»")
			want = before + message.ConnectorMask + after
		}
		if got := secretsIn(Config{key: value}, "handshake").Masked()[key]; got != want {
			t.Errorf("%s=%s is shown as %s, want %s", key, value, got, want)
		}
	}
}

func TestTransformMayReplaceAFieldWithAsterisks(t *testing.T) {
	const key, asterisks = "transforms.card.replacement", "****************"
	if got, err := secretsIn(Config{key: asterisks}).Restore(Secrets{}); err != nil || got[key] != asterisks {
		t.Errorf("got %q, %v", got, err)
	}
	stored := secretsIn(Config{key: "db://u:p@h"})
	if got, err := secretsIn(stored.Masked()).Restore(stored); err != nil || got[key] != "db://u:p@h" {
		t.Errorf("a mask was not restored: got %q, %v", got, err)
	}
}

func TestErrorThatIsCutInsideASecretShowsNoneOfIt(t *testing.T) {
	said := strings.Repeat(".", 1995) + "hunter2-hunter2"
	body, _ := event.Marshal(map[string]string{"message": said})
	err := secretsIn(Config{"password": "hunter2-hunter2"}).inError(&message.Rejection{
		Reply: message.Reply{Status: 500, Body: body}, Kind: message.Unavailable, Reason: fmt.Sprintf("the cluster answered: %.2000s", said),
	})
	rejection, _ := errors.AsType[*message.Rejection](err)
	if strings.Contains(err.Error()+string(rejection.Body), "hun") || !strings.HasPrefix(err.Error(), "the cluster answered: ...") {
		t.Errorf("got %v", err)
	}
}

func FuzzWhatIsShownRestoresWhatIsStored(f *testing.F) {
	f.Add("url", "jdbc:x://u:p@h;password={a};token='b'")
	f.Add("password", "${file:a:b}********")
	f.Fuzz(func(t *testing.T, key, value string) {
		stored := secretsIn(Config{key: value})
		if got, err := secretsIn(stored.Masked()).Restore(stored); err != nil || got[key] != value {
			t.Errorf("got %q, %v", got[key], err)
		}
		if text := stored.inText("bad value " + value); len(stored.values) > 0 && !strings.Contains(text, message.ConnectorMask) {
			t.Errorf("a message shows %q", text)
		}
	})
}
