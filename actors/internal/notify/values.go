package notify

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

// text is the value of a property that is no list, without what pasting leaves round it.
func (v Values) text(key string) string {
	if len(v[key]) == 0 {
		return ""
	}
	return trim(v[key][0])
}

func trim(text string) string { return strings.Trim(text, " \t\r\n\ufeff") }

// parseURL never quotes text, since a URL may be a secret.
func parseURL(key, text string) (*url.URL, error) {
	target, err := url.Parse(trim(text))
	if err != nil || target.Hostname() == "" || (target.Scheme != "http" && target.Scheme != "https") {
		return nil, fmt.Errorf("%s must be a URL that starts with http:// or https://", key)
	}
	if port := target.Port(); port != "" && !validPort(port) {
		return nil, fmt.Errorf("%s must have a port from 1 to 65535", key)
	}
	return target, nil
}

func validPort(text string) bool {
	port, err := strconv.ParseUint(text, 10, 16)
	return err == nil && port > 0
}

// checkWith makes a Kind's Check from the function that reads its connection.
func checkWith[T any](read func(Values) (T, error)) func(Values) error {
	return func(connection Values) error {
		if endpoint, err := url.Parse(connection.text(endpointProperty.Key)); err == nil && endpoint.User != nil {
			return errors.New("endpoint must not have a login")
		}
		_, err := read(connection)
		return err
	}
}

var endpointProperty = Property{Key: "endpoint", Description: "A base URL to use instead of the service's own", URL: true}

// apiURL takes a base URL, with or without the API's path at its end.
func apiURL(key, base, path string) (*url.URL, error) {
	target, err := parseURL(key, base)
	if err != nil {
		return nil, err
	}
	target.Path = strings.TrimSuffix(strings.TrimRight(target.Path, "/"), path) + path
	return target, nil
}

// token is a required property that travels in a header.
func (v Values) token(key string) (string, error) {
	text := v.text(key)
	if text == "" || escapeHeader(text) != text {
		return "", fmt.Errorf("%s must be one line of text", key)
	}
	return text, nil
}
