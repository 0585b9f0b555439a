package http

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sort"

	"loupe/actors/message"
)

type datasetPage struct {
	Datasets    listing[*dataset] `json:"datasets"`
	SourceTypes []string          `json:"sourceTypes"`
	// Problem says why the subjects are missing.
	Problem string `json:"problem,omitempty"`
}

func listDatasets(c *call, in datasetQuery) (none datasetPage, err error) {
	page, pageErr := in.page()
	order, orderErr := in.order()
	if err := errors.Join(pageErr, orderErr); err != nil {
		return none, err
	}
	subjects, problem, subjectsErr := subjectDatasets(c, in.Connections)
	pick, list := pickDatasets, &message.ListTopics{AsDatasets: true, WithoutInternal: !in.IncludeSystemEntities}
	if in.goesByNameAlone() && page.Size > 0 {
		// Each subject may push one earlier topic onto the page.
		pick, list.Page = pickDatasetsByName, message.Page{Number: page.Number, Size: page.Size, Lead: len(subjects)}
	}
	var topics message.Paged[*message.TopicView]
	if in.Connections.allow(topicsConnection) {
		topics, err = ask(c, list)
	}
	if err := cmp.Or(err, subjectsErr); err != nil {
		return none, err
	}
	wanted, sources, err := pick(c, datasetChoice{in, order, page, topics, subjects})
	if err != nil {
		return none, err
	}
	if page.Size == 0 {
		page = message.Page{Number: 1, Size: max(wanted.Total, 1)}
	}
	wanted.Items, err = completeSubjects(c, wanted.Items)
	return datasetPage{newListing(wanted, page, func(d *dataset) *dataset { return d }), orEmpty(sources), problem}, err
}

// datasetChoice is what a page is picked from, and how.
type datasetChoice struct {
	query    datasetQuery
	order    datasetOrder
	page     message.Page
	topics   message.Paged[*message.TopicView] // in order of name
	subjects []*dataset
}

func pickDatasets(c *call, from datasetChoice) (none message.Paged[*dataset], sources []string, err error) {
	in := from.query
	all, err := topicDatasets(c, from.topics.Items)
	if err != nil {
		return none, nil, err
	}
	all = slices.DeleteFunc(append(all, from.subjects...), func(d *dataset) bool { return !in.matches(d) })
	// Each subject costs the registry two calls, so only the page's are completed if that will do.
	if len(in.Formats) > 0 || (choices{in.SortBy}).allow("format", "version") {
		if all, err = completeSubjects(c, all); err != nil {
			return none, nil, err
		}
		all = slices.DeleteFunc(all, func(d *dataset) bool { return !in.Formats.allow(d.KeyType, d.ValueType, d.Format) })
	}
	slices.SortFunc(all, from.order)
	sources = slices.Compact(slices.Sorted(slices.Values(mapped(all, func(d *dataset) string { return d.SourceType }))))
	return message.Cut(all, from.page), sources, nil
}

// pickDatasetsByName is given only the topics that may be on the page.
func pickDatasetsByName(c *call, from datasetChoice) (wanted message.Paged[*dataset], sources []string, err error) {
	topics, subjects, size := from.topics.Items, from.subjects, from.page.Size
	if from.topics.Total > 0 {
		sources = append(sources, topicSource)
	}
	if len(subjects) > 0 {
		sources = append(sources, subjectSource)
	}
	slices.SortFunc(subjects, from.order)
	wanted.Total = from.topics.Total + len(subjects)
	skipped := int(min(int64(from.page.Number-1)*int64(size), int64(wanted.Total)))
	skipped -= min(skipped+size, from.topics.Total) - len(topics) // the topics before those given
	skippedSubjects := sort.Search(len(subjects), func(s int) bool {
		topicsBefore := sort.Search(len(topics), func(t int) bool {
			return from.order(&dataset{datasetFacts: datasetFacts{Name: topics[t].Name, SourceType: topicSource}}, subjects[s]) > 0
		})
		return s+topicsBefore >= skipped
	})
	topics, subjects = topics[skipped-skippedSubjects:], subjects[skippedSubjects:]
	near, err := topicDatasets(c, topics[:min(size, len(topics))])
	near = append(near, subjects[:min(size, len(subjects))]...)
	slices.SortFunc(near, from.order)
	wanted.Items = near[:min(size, len(near))]
	return wanted, sources, err
}

// subjectDatasets does without the subjects while the registry is down, unless it was named.
func subjectDatasets(c *call, connections choices) (all []*dataset, problem string, err error) {
	if !connections.allow(subjectsConnection) || len(connections) == 0 && !c.caller().Can(message.ViewSchemaRegistry) {
		return nil, "", nil
	}
	subjects, err := ask(c, &message.ListSubjects{})
	if err != nil && len(connections) == 0 {
		return nil, err.Error(), nil
	}
	for name, notes := range subjects {
		all = append(all, &dataset{datasetFacts: newSubjectFacts(c.caller(), name, notes)})
	}
	return all, "", err
}

func topicDatasets(c *call, topics []*message.TopicView) ([]*dataset, error) {
	if len(topics) == 0 {
		return nil, nil
	}
	extras, err := extrasOf(c, topics...)
	var sizes map[message.TopicKey]int64
	if gauges, err := ask(c, &message.GetGauges{}); err == nil { // or else the sizes are unknown
		sizes = gauges.TopicBytes
	}
	names := make(permissionNames)
	return mapped(topics, func(view *message.TopicView) *dataset {
		d := newTopicDataset(c.caller(), view, extras, names)
		if bytes, known := sizes[message.TopicKey{Name: view.Name, ID: view.ID}]; known {
			d.SizeBytes = &bytes
		}
		return &d
	}), err
}

// completeSubjects adds each subject's newest version, and drops those that have gone meanwhile.
func completeSubjects(c *call, all []*dataset) ([]*dataset, error) {
	incomplete := func(d *dataset) bool { return d.SourceType == subjectSource && d.Version == nil }
	byName := make(map[string]*dataset)
	for _, d := range all {
		if incomplete(d) {
			byName[d.Name] = d
		}
	}
	if len(byName) == 0 {
		return all, nil
	}
	views, err := ask(c, &message.DescribeSubjects{Names: slices.Collect(maps.Keys(byName))})
	for _, view := range views {
		byName[view.Name].complete(view)
	}
	return slices.DeleteFunc(all, incomplete), err
}

func getSubjectDataset(c *call, in subjectPath) (subjectDataset, error) {
	view, err := ask(c, &message.GetSubject{Name: in.Subject})
	return newSubjectDataset(c.caller(), view), err
}

// listElasticIndexes keeps a command of Lenses' client from failing.
func listElasticIndexes(*call, nothing) ([]struct{}, error) { return []struct{}{}, nil }
