package login

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestRegionComesFromABrokersName(t *testing.T) {
	for broker, want := range map[string]string{
		"b-1.orders.abc123.c2.kafka.eu-west-1.amazonaws.com:9098":         "eu-west-1",
		"B-1.US-EAST-1.abc123.c2.kafka.US-GOV-WEST-1.amazonaws.com.:9098": "us-gov-west-1",
		"boot-abc123.c1.kafka-serverless.us-east-2.amazonaws.com:9098":    "us-east-2",
		"b-2.orders.abc123.c2.kafka.cn-north-1.amazonaws.com.cn:9098":     "cn-north-1",
		"kafka.eu-west-1.example.com:9098":                                "",
	} {
		if got := regionOf([]string{"127.0.0.1:9098", broker}); got != want {
			t.Errorf("%s: got %q, want %q", broker, got, want)
		}
	}
}

func TestTokenIsSharedRenewedAndKeptWhileItsIssuerHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fetches atomic.Int64
		cache := &tokenCache{fetch: func() (token, error) {
			n := fetches.Add(1)
			if n > 2 {
				time.Sleep(3 * time.Second)
				return token{}, errors.New("down")
			}
			return token{value: fmt.Sprint(n), renew: time.Now().Add(30 * time.Minute), until: time.Now().Add(time.Hour)}, nil
		}}
		for _, step := range []struct {
			after   time.Duration
			want    string
			fetches int64
		}{{0, "1 <nil>", 1}, {29 * time.Minute, "1 <nil>", 1}, {2 * time.Minute, "2 <nil>", 2}, {31 * time.Minute, "2 <nil>", 3}, {30 * time.Minute, " down", 4}} {
			time.Sleep(step.after)
			var logins sync.WaitGroup
			for range 20 {
				logins.Go(func() {
					started := time.Now()
					got, err := cache.get(t.Context())
					if said := fmt.Sprint(got.value, " ", err); said != step.want || err == nil && time.Since(started) > renewalWait {
						t.Errorf("after %v more: got %q in %v, want %q", step.after, said, time.Since(started), step.want)
					}
				})
			}
			if logins.Wait(); fetches.Load() != step.fetches {
				t.Errorf("after %v more: %d fetches, want %d", step.after, fetches.Load(), step.fetches)
			}
		}
	})
}

func TestALoginWaitsForASlowRenewalRatherThanUseATokenAboutToExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := &tokenCache{current: token{value: "old", until: time.Now().Add(1200 * time.Millisecond)}, fetch: func() (token, error) {
			time.Sleep(2 * renewalWait)
			return token{value: "new", until: time.Now().Add(time.Hour)}, nil
		}}
		if got, err := cache.get(t.Context()); got.value != "new" || err != nil {
			t.Errorf("got %q, %v", got.value, err)
		}
		time.Sleep(time.Minute) // in the bubble, until the renewal has ended
	})
}
