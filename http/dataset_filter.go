package http

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"loupe/actors/message"
)

type datasetQuery struct {
	paging
	Query                 string  `query:"query"`
	Connections           choices `query:"connections"`
	Tags                  choices `query:"tags"`
	Formats               choices `query:"format"`
	SortBy                string  `query:"sortBy"`
	SortingOrder          string  `query:"sortingOrder"`
	IncludeSystemEntities bool    `query:"includeSystemEntities"`
	IncludeMetadata       *bool   `query:"includeMetadata"`
	HasRecords            *bool   `query:"hasRecords"`
	Compacted             *bool   `query:"compacted"`
}

// choices is the values of a parameter that may be repeated. None means any.
type choices []string

func (all choices) allow(values ...string) bool {
	return len(all) == 0 || slices.ContainsFunc(all, func(choice string) bool {
		return slices.ContainsFunc(values, func(value string) bool { return strings.EqualFold(choice, value) })
	})
}

// matches applies every filter but format, which needs more of a subject than its name and notes.
func (q datasetQuery) matches(d *dataset) bool {
	tags := mapped(d.Tags, func(t datasetTag) string { return t.Name })
	searched := []string{d.Name}
	if q.IncludeMetadata == nil || *q.IncludeMetadata {
		searched = slices.Concat(searched, tags, []string{d.Description})
	}
	sought := strings.ToLower(strings.TrimSpace(q.Query))
	return (q.IncludeSystemEntities || !d.IsSystemEntity) && q.Tags.allow(tags...) &&
		(q.HasRecords == nil || d.Records != nil && *q.HasRecords == (*d.Records > 0)) &&
		(q.Compacted == nil || d.IsCompacted != nil && *q.Compacted == *d.IsCompacted) &&
		slices.ContainsFunc(searched, func(text string) bool { return strings.Contains(strings.ToLower(text), sought) })
}

// goesByNameAlone reports whether the names tell which datasets are on a page.
func (q datasetQuery) goesByNameAlone() bool {
	return strings.TrimSpace(q.Query) == "" && len(q.Tags) == 0 && len(q.Formats) == 0 && q.HasRecords == nil && q.Compacted == nil &&
		choices{q.SortBy}.allow("", "name") && choices{q.SortingOrder}.allow("", "asc")
}

type datasetOrder func(a, b *dataset) int

func byText(field func(*dataset) string) datasetOrder {
	return func(a, b *dataset) int { return cmp.Compare(strings.ToLower(field(a)), strings.ToLower(field(b))) }
}

// byNumber takes an unknown number for the least.
func byNumber(field func(*dataset) *int64) datasetOrder {
	least := new(int64(math.MinInt64))
	return func(a, b *dataset) int { return cmp.Compare(*cmp.Or(field(a), least), *cmp.Or(field(b), least)) }
}

var datasetOrders = map[string]datasetOrder{
	"name":             byText(func(d *dataset) string { return d.Name }),
	"sourceType":       byText(func(d *dataset) string { return d.SourceType }),
	"connectionName":   byText(func(d *dataset) string { return d.ConnectionName }),
	"keyType":          byText(func(d *dataset) string { return d.KeyType }),
	"valueType":        byText(func(d *dataset) string { return d.ValueType }),
	"format":           byText(func(d *dataset) string { return d.Format }),
	"version":          byNumber(func(d *dataset) *int64 { return d.Version }),
	"records":          byNumber(func(d *dataset) *int64 { return d.Records }),
	"sizeBytes":        byNumber(func(d *dataset) *int64 { return d.SizeBytes }),
	"recordsPerSecond": byNumber(func(d *dataset) *int64 { return d.RecordsPerSecond }),
	"partitions":       byNumber(func(d *dataset) *int64 { return d.Partitions }),
	"replication":      byNumber(func(d *dataset) *int64 { return d.Replication }),
	"consumers":        byNumber(func(d *dataset) *int64 { return d.Consumers }),
	"retentionMs":      byNumber(func(d *dataset) *int64 { return d.RetentionMs }),
	"retentionBytes":   byNumber(func(d *dataset) *int64 { return d.RetentionBytes }),
}

// order breaks ties by name, so that pages never overlap.
func (q datasetQuery) order() (datasetOrder, error) {
	sign, known := map[string]int{"": 1, "asc": 1, "desc": -1}[strings.ToLower(q.SortingOrder)]
	if !known {
		return nil, message.Invalid.Errorf("sortingOrder is %.80q, and must be asc or desc", q.SortingOrder)
	}
	for name, order := range datasetOrders {
		if strings.EqualFold(name, cmp.Or(q.SortBy, "name")) {
			return func(a, b *dataset) int {
				return cmp.Or(sign*order(a, b), cmp.Compare(a.Name, b.Name), cmp.Compare(a.SourceType, b.SourceType))
			}, nil
		}
	}
	return nil, message.Invalid.Errorf("sortBy is %.80q, and must be one of %s", q.SortBy, strings.Join(slices.Sorted(maps.Keys(datasetOrders)), ", "))
}
