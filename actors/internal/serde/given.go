package serde

import "loupe/actors/internal/serde/value"

// Given is content that was computed from what a Reader gave, and so is masked already.
func Given(v value.Value) Content { return Content{stored: v} }
