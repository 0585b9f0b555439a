package group

import (
	"testing"

	"loupe/actors/message"
)

func TestFallbackOutlastsThreePartialViews(t *testing.T) {
	whole, partial := new(message.GroupView), &message.GroupView{Lag: message.Lag{Partial: true}}
	kept := fallback{}.after(whole)
	for i, want := range []*message.GroupView{whole, whole, whole, nil, nil} {
		if kept = kept.after(partial); kept.view != want {
			t.Errorf("after %d partial views: got %v, want %v", i+1, kept.view, want)
		}
	}
}
