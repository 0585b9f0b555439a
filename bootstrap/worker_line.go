package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"loupe/actors/message"
	"loupe/bootstrap/client"
	"loupe/bootstrap/document"
)

// workerLine carries a worker's calls to the server, one at a time.
type workerLine struct {
	options   client.Options
	tokenFile string
	client    *client.Client // for the token in options
}

func newWorkerLine(server *remote, tokenFile string) (line *workerLine, err error) {
	if tokenIsFlag := server.token != os.Getenv("LOUPE_TOKEN"); tokenIsFlag && tokenFile != os.Getenv("LOUPE_TOKEN_FILE") {
		return nil, errors.New("give --token or --token-file, not both")
	} else if tokenIsFlag {
		tokenFile = "" // flags beat variables
	}
	if tokenFile != "" {
		if server.token, err = readToken(tokenFile); err != nil {
			return nil, err
		}
	} else if strings.TrimSpace(server.token) == "" {
		return nil, errors.New("give a service account's token in LOUPE_TOKEN, --token-file or --token")
	}
	options, err := server.options()
	return &workerLine{options: options, tokenFile: tokenFile}, err
}

func readToken(file string) (string, error) {
	text, err := document.ReadText(file)
	token := strings.TrimSpace(string(text))
	if err != nil {
		return "", fmt.Errorf("--token-file: %w", err)
	} else if token == "" || strings.ContainsAny(token, "\r\n") {
		return "", fmt.Errorf("--token-file: %s must hold one token", file)
	}
	return token, nil
}

func (l *workerLine) call(ctx context.Context, processor string, report message.WorkerReport) (none message.Assignment, err error) {
	if l.tokenFile != "" {
		// While the file is being replaced, the last token serves.
		if token, err := readToken(l.tokenFile); err == nil && message.Secret(token) != l.options.Token {
			l.options.Token, l.client = message.Secret(token), nil
		}
	}
	if l.client == nil {
		if l.client, err = client.Open(ctx, l.options); err != nil {
			return none, err
		}
	}
	assignment, err := client.Ask[message.Assignment](ctx, l.client, http.MethodPost, "/api/v1/streams/"+url.PathEscape(processor)+"/workers", client.JSON(report))
	kind := refusalKinds[client.Status(err)]
	// A proxy that has lost the server says 404 too, but does not name the processor.
	if kind == message.NotFound && report.Seen != "" && !strings.Contains(err.Error(), message.NoSuchProcessor(processor).Error()) {
		kind = ""
	}
	if kind != "" {
		return none, kind.Errorf("%w", err)
	}
	return assignment, err
}

var refusalKinds = map[int]message.Kind{
	http.StatusBadRequest: message.Invalid, http.StatusUnauthorized: message.Unauthenticated, http.StatusForbidden: message.Forbidden,
	http.StatusNotFound: message.NotFound, http.StatusConflict: message.Conflict,
}
