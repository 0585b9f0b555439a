package audit

import (
	"strconv"
	"strings"

	"loupe/journal/event"
)

func nameSubject(e event.Event, content map[string]string) {
	if e.Name() != event.GlobalSubject {
		content["subject"] = e.Name()
	}
	if e.Type == event.PurgeVersion.Succeeded.Name || e.Type == event.PurgeSubject.Succeeded.Name {
		content["permanent"] = "true"
	}
}

func flatSchema(s event.Schema) map[string]string {
	fields := map[string]string{"type": s.Type, "schema": s.Schema}
	if s.Version != 0 {
		fields["id"], fields["version"] = strconv.Itoa(s.ID), strconv.Itoa(s.Version)
	}
	return fields
}

func schemaContent(e event.Event, content map[string]string) error {
	nameSubject(e, content)
	return describeSides(event.RegisterSchema.Succeeded, e, content, flatSchema)
}

func subjectContent(e event.Event, content map[string]string) error {
	nameSubject(e, content)
	return describeSides(event.DeleteSubject.Succeeded, e, content, func(s event.SubjectVersions) map[string]string {
		fields := flatSchema(s.Newest)
		versions := make([]string, len(s.Versions))
		for i, version := range s.Versions {
			versions[i] = strconv.Itoa(version)
		}
		fields["versions"], fields["compatibility"] = strings.Join(versions, ","), s.Compatibility
		return fields
	})
}

func compatibilityContent(e event.Event, content map[string]string) error {
	nameSubject(e, content)
	return describeSides(event.SetCompatibility.Succeeded, e, content, func(c event.Compatibility) map[string]string {
		return map[string]string{"compatibility": c.Level}
	})
}

func notesContent(e event.Event, content map[string]string) error {
	if subject, ok := strings.CutPrefix(e.Name(), event.SubjectNotesPrefix); ok {
		content["subject"] = subject
	} else {
		content["topic"] = e.Name()
	}
	return describeSides(event.TopicAnnotated, e, content, func(n event.Notes) map[string]string {
		return map[string]string{"description": n.Description, "tags": strings.Join(n.Tags, ",")}
	})
}
