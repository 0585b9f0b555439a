package http

import "loupe/actors/message"

type runningQuery struct {
	ID      int64  `json:"id"`
	SQL     string `json:"sql"`
	User    string `json:"user"`
	Started int64  `json:"ts"` // Unix milliseconds
}

func listQueries(c *call, _ nothing) ([]runningQuery, error) {
	running, err := ask(c, &message.ListQueries{})
	return mapped(running, func(q message.RunningQuery) runningQuery {
		return runningQuery{ID: q.ID, SQL: q.SQL, User: q.User, Started: q.Started.UnixMilli()}
	}), err
}

type queryPath struct {
	ID int64 `path:"id"`
}

func cancelQuery(c *call, in queryPath) (bool, error) { return ask(c, &message.CancelQuery{ID: in.ID}) }
