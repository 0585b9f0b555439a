package cluster

import (
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"loupe/actors/internal/kafka"
	"loupe/actors/message"
	"loupe/journal/event"
)

// exactBelow is where the doubles in which Kafka keeps limits start to skip whole numbers.
const exactBelow = 1 << 53

// mostBytes is the greatest long, as a double.
const mostBytes = 1 << 63

var limitKeys = []string{"producer_byte_rate", "consumer_byte_rate", "request_percentage", "controller_mutation_rate"}

func limitKey(typed string) (string, error) {
	key := strings.ToLower(strings.TrimSpace(typed))
	if !slices.Contains(limitKeys, key) {
		return "", message.Invalid.Errorf("a quota has no limit %.80q; it has %s", typed, strings.Join(limitKeys, ", "))
	}
	return key, nil
}

func parseLimits(typed map[string]string) (map[string]float64, error) {
	if len(typed) == 0 {
		return nil, message.Invalid.Errorf("no limit is given; set at least one of %s", strings.Join(limitKeys, ", "))
	}
	limits := make(map[string]float64)
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		key, err := limitKey(name)
		if err != nil {
			return nil, err
		}
		limit, err := parseLimit(key, strings.TrimSpace(typed[name]))
		if err != nil {
			return nil, err
		} else if other, twice := limits[key]; twice && other != limit {
			return nil, message.Invalid.Errorf("%s is given twice, with different values", key)
		}
		limits[key] = limit
	}
	return limits, nil
}

func parseLimit(key, typed string) (float64, error) {
	limit, err := strconv.ParseFloat(typed, 64)
	switch {
	case limit > mostBytes && strings.HasSuffix(key, "_byte_rate"):
		return 0, message.Invalid.Errorf("%s is %.80q, which is too large: Kafka takes a number that fits in 64 bits; to lift a limit, delete it", key, typed)
	case err != nil || math.IsNaN(limit) || math.IsInf(limit, 0) || limit <= 0:
		return 0, message.Invalid.Errorf("%s is %.80q, and must be a number above 0; to lift a limit, delete it", key, typed)
	case strings.HasSuffix(key, "_byte_rate") && limit != math.Trunc(limit):
		return 0, message.Invalid.Errorf("%s is %.80q, and must be a whole number of bytes a second", key, typed)
	case limit >= exactBelow && !sameNumber(kafka.FormatLimit(limit), typed):
		return 0, message.Invalid.Errorf("%s is %.80q, which Kafka cannot hold exactly; it would become %.80s", key, typed, kafka.FormatLimit(limit))
	}
	return limit, nil
}

// sameNumber ignores the spelling, so that 1e18 equals its digits.
func sameNumber(a, b string) bool {
	x, xOK := new(big.Rat).SetString(a)
	y, yOK := new(big.Rat).SetString(b)
	return xOK && yOK && x.Cmp(y) == 0
}

// resolve follows Kafka, which looks for each key on its own: a quota that limits only producing
// does not hide a less specific one that limits consuming.
func resolve(all []event.Quota, userName, clientID string) map[string][]event.Quota {
	user, client, anyone := event.QuotaName{Name: userName}, event.QuotaName{Name: clientID}, event.QuotaName{Default: true}
	precedence := []event.QuotaEntity{
		{User: user, Client: client}, {User: user, Client: anyone}, {User: user},
		{User: anyone, Client: client}, {User: anyone, Client: anyone}, {User: anyone},
		{Client: client}, {Client: anyone},
	}
	if clientID == "" {
		precedence = []event.QuotaEntity{{User: user, Client: anyone}, {User: user}, {User: anyone, Client: anyone}, {User: anyone}, {Client: anyone}}
	}
	byKey := make(map[string][]event.Quota)
	for _, whose := range precedence {
		if i := slices.IndexFunc(all, func(q event.Quota) bool { return q.Entity == whose }); i >= 0 {
			for key := range all[i].Limits {
				byKey[key] = append(byKey[key], all[i])
			}
		}
	}
	return byKey
}
