package http

import (
	"errors"
	"maps"
	"slices"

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
	all, problem, err := datasetsIn(c, in.Connections)
	if err != nil {
		return none, err
	}
	all = slices.DeleteFunc(all, func(d *dataset) bool { return !in.matches(d) })
	// Each subject costs the registry two calls, so only the page's are completed if that will do.
	if len(in.Formats) > 0 || (choices{in.SortBy}).allow("format", "version") {
		if all, err = completeSubjects(c, all); err != nil {
			return none, err
		}
		all = slices.DeleteFunc(all, func(d *dataset) bool { return !in.Formats.allow(d.KeyType, d.ValueType, d.Format) })
	}
	slices.SortFunc(all, order)
	sources := slices.Compact(slices.Sorted(slices.Values(mapped(all, func(d *dataset) string { return d.SourceType }))))
	if page.Size == 0 {
		page = message.Page{Number: 1, Size: max(len(all), 1)}
	}
	wanted := message.Cut(all, page)
	wanted.Items, err = completeSubjects(c, wanted.Items)
	return datasetPage{newListing(wanted, page, func(d *dataset) *dataset { return d }), append([]string{}, sources...), problem}, err
}

// datasetsIn does without the subjects while the registry is down, unless it was named.
func datasetsIn(c *call, connections choices) (all []*dataset, problem string, err error) {
	if connections.allow(topicsConnection) {
		if all, err = topicDatasets(c); err != nil {
			return nil, "", err
		}
	}
	if !connections.allow(subjectsConnection) || len(connections) == 0 && !c.caller().Can(message.ViewSchemaRegistry) {
		return all, "", nil
	}
	subjects, err := ask(c, &message.ListSubjects{})
	if err != nil && len(connections) == 0 {
		return all, err.Error(), nil
	}
	for name, notes := range subjects {
		all = append(all, &dataset{datasetFacts: newSubjectFacts(c.caller(), name, notes)})
	}
	return all, "", err
}

func topicDatasets(c *call) ([]*dataset, error) {
	topics, err := ask(c, &message.ListTopics{})
	if err != nil {
		return nil, err
	}
	extras, err := extrasOf(c, topics.Items...)
	var sizes map[message.TopicKey]int64
	if gauges, err := ask(c, &message.GetGauges{}); err == nil { // or else the sizes are unknown
		sizes = gauges.TopicBytes
	}
	return mapped(topics.Items, func(view *message.TopicView) *dataset {
		d := newTopicDataset(c.caller(), view, extras)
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
