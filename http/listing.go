package http

import (
	"reflect"

	"github.com/labstack/echo/v4"

	"loupe/actors/message"
)

// paging is part of the input of a list.
type paging struct {
	Page     *uint64 `query:"page"`
	PageSize *uint64 `query:"pageSize"`
}

// maxPageSize lets through the 999,999,999 with which a Python client asks for everything.
const maxPageSize = 1_000_000_000

// always is for a list that is a page even if no size is asked for.
func (p paging) always() paging {
	if p.PageSize == nil {
		p.PageSize = new(uint64(maxPageSize))
	}
	return p
}

func (p paging) page() (message.Page, error) {
	switch {
	case p.PageSize == nil && p.Page == nil:
		return message.Page{}, nil
	case p.PageSize == nil:
		return message.Page{}, message.Invalid.Errorf("page needs a pageSize")
	case *p.PageSize < 1 || *p.PageSize > maxPageSize:
		return message.Page{}, message.Invalid.Errorf("pageSize must be from 1 to %d", maxPageSize)
	case p.Page == nil:
		return message.Page{Number: 1, Size: int(*p.PageSize)}, nil
	case *p.Page < 1:
		return message.Page{}, message.Invalid.Errorf("pages count from 1")
	}
	return message.Page{Number: int(min(*p.Page, 1<<30)), Size: int(*p.PageSize)}, nil
}

// listing is a plain array, or a page if the request gave a pageSize.
type listing[T any] struct {
	Values      []T `json:"values"`
	PagesAmount int `json:"pagesAmount"`
	TotalCount  int `json:"totalCount"`
	paged       bool
}

func newListing[View, T any](part message.Paged[View], page message.Page, convert func(View) T) listing[T] {
	l := listing[T]{Values: mapped(part.Items, convert), TotalCount: part.Total, paged: page.Size > 0}
	if l.paged {
		l.PagesAmount = (part.Total + page.Size - 1) / page.Size
	}
	return l
}

func (listing[T]) contentType() string { return echo.MIMEApplicationJSON }

func (listing[T]) shapes() []reflect.Type {
	return []reflect.Type{reflect.TypeFor[[]T](), reflect.TypeFor[listing[T]]()}
}

func (l listing[T]) respond(c *call) error {
	if l.paged {
		return sendJSON(c, c.route.handler.statuses.ofSuccess(), l)
	}
	return sendJSON(c, c.route.handler.statuses.ofSuccess(), l.Values)
}

// mapped never returns nil, which JSON would spell null.
func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// orEmpty is for a list that JSON must not spell null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// freshness is part of everything that comes from a sweep.
type freshness struct {
	ObservedAt *int64 `json:"observedAt"` // Unix milliseconds; null if known only from the journal
	Stale      bool   `json:"stale"`
	Problem    string `json:"problem,omitempty"`
}

func newFreshness(f message.Freshness) freshness {
	shown := freshness{Stale: f.Stale(), Problem: f.Problem}
	if !f.ObservedAt.IsZero() {
		shown.ObservedAt = new(f.ObservedAt.UnixMilli())
	}
	return shown
}
