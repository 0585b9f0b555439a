package bootstrap

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"loupe/actors/message"
	"loupe/bootstrap/client"
	"loupe/bootstrap/document"
)

// remote is the flags of a command that calls a running server.
type remote struct {
	host, environment, token, user, password, caFile string
}

func (r *remote) registerHost(flags *pflag.FlagSet) {
	flags.StringVar(&r.host, "host", "http://"+defaultListen, "the server's URL")
	flags.StringVar(&r.caFile, "ca-file", "", "PEM certificates to trust for an https host, instead of the system's")
	flags.StringVar(&r.environment, "environment", "", "environment to address (default: the server's first)")
}

func (r *remote) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	r.registerHost(flags)
	flags.StringVar(&r.token, "token", "", "token of a login; others can see flags, so prefer LOUPE_TOKEN")
	flags.StringVar(&r.user, "user", "", "user to log in as, instead of a token")
	flags.StringVar(&r.password, "pass", "", "that user's password; others can see flags, so prefer LOUPE_PASS")
}

func (r *remote) server() (*url.URL, *x509.CertPool, error) {
	written := r.host
	if r.caFile != "" && !strings.Contains(written, "://") {
		written = "https://" + strings.TrimSpace(written)
	}
	host, err := webAddress(written)
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("--host %w", err)
	case r.caFile == "":
		return host, nil, nil
	case host.Scheme != "https":
		return nil, nil, errors.New("--host must start with https://, since --ca-file is set")
	}
	authorities, err := readAuthorities(document.Path(r.caFile))
	if err != nil {
		return nil, nil, fmt.Errorf("--ca-file: %w", err)
	}
	return host, authorities, nil
}

func (r *remote) options() (none client.Options, err error) {
	host, authorities, err := r.server()
	if err != nil {
		return none, err
	}
	token := r.token
	tokenIsFlag, userIsFlag := r.token != os.Getenv("LOUPE_TOKEN"), r.user != os.Getenv("LOUPE_USER") && r.user != ""
	if userIsFlag && !tokenIsFlag {
		token = "" // flags beat variables
	}
	switch {
	case host.User != nil:
		return none, errors.New("--host must hold no login; give --user and --pass")
	case token != "" && userIsFlag:
		return none, errors.New("give --token or --user, not both")
	case token == "" && (r.user == "" || r.password == ""):
		return none, errors.New("give --token, or --user and --pass; their variables are LOUPE_TOKEN, LOUPE_USER and LOUPE_PASS")
	}
	return client.Options{Host: host, Authorities: authorities, Environment: r.environment, Token: message.Secret(token), User: r.user, Password: message.Secret(r.password)}, nil
}

// call runs work with a client, and logs out afterwards if it had to log in.
func (r *remote) call(cmd *cobra.Command, work func(*client.Client) error) error {
	options, err := r.options()
	if err != nil {
		return usageError{err}
	}
	c, err := client.Open(cmd.Context(), options)
	if err != nil {
		return err
	}
	err = work(c)
	// The token expires anyway, so this is no failure, and no news if the server is gone.
	if closeErr := c.Close(cmd.Context()); closeErr != nil && err == nil {
		cmd.PrintErrln("loupe:", closeErr)
	}
	return err
}
