package bootstrap

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// webAddress parses a service's base URL, which is http unless it says otherwise. Its errors
// read on from the address's name, and never quote it, because it may hold a password.
func webAddress(text string) (*url.URL, error) {
	errLogin := errors.New("is not a URL of the form https://user:password@host:port, with the user and the password percent-encoded")
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		if strings.Contains(text, "@") {
			return nil, errLogin // perhaps the rest of a password with a comma
		}
		text = "http://" + text
	}
	address, err := url.Parse(strings.TrimRight(text, "/"))
	switch {
	case strings.Contains(text, "@") && (err != nil || address.User == nil):
		return nil, errLogin
	case err != nil || address.Hostname() == "" || address.RawQuery != "" || address.Fragment != "":
		return nil, errors.New("is not a URL of the form http://host:port")
	case address.Scheme != "http" && address.Scheme != "https":
		return nil, errors.New("must start with http:// or https://")
	}
	return address, nil
}

var loginInURL = regexp.MustCompile(`://[^\s"]*@`)

// withoutLogins is for messages that quote what was typed, such as a URL in the wrong place.
func withoutLogins(text string) string { return loginInURL.ReplaceAllString(text, "://[secret]@") }
