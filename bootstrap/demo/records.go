package demo

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

const customerCount = 400

var (
	cities   = []string{"Oslo", "Lisbon", "Kraków", "Leeds", "Turin", "Malmö", "Ghent", "Lyon"}
	products = []struct {
		sku   string
		cents int
	}{{"KETTLE-1L", 3490}, {"MUG-BLUE", 850}, {"GRINDER-HAND", 5900}, {"BEANS-1KG", 2275}, {"FILTER-100", 495}, {"SCALE-01", 4200}}
)

func pick[T any](choices ...T) T { return choices[rand.N(len(choices))] }

func money(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

// customer always gives the same city for an id.
func customer() (id, city string) {
	n := rand.N(customerCount)
	return fmt.Sprintf("c-%04d", n), cities[n%len(cities)]
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }

func orderID() string { return fmt.Sprintf("o-%08x", rand.Uint32()) }

func order(at time.Time) (string, []byte) {
	var lines []string
	total := 0
	for range 1 + rand.N(3) {
		product, quantity := pick(products...), 1+rand.N(3)
		total += product.cents * quantity
		lines = append(lines, fmt.Sprintf(`{"sku":%q,"quantity":%d,"price":%s}`, product.sku, quantity, money(product.cents)))
	}
	id := orderID()
	buyer, city := customer()
	return id, fmt.Appendf(nil, `{"id":%q,"placedAt":%q,"customer":{"id":%q,"city":%q},"lines":[%s],"total":%s,"currency":"EUR","channel":%q}`,
		id, stamp(at), buyer, city, strings.Join(lines, ","), money(total), pick("web", "web", "app", "store"))
}

func payment(at time.Time) (string, []byte) {
	id := orderID()
	return id, fmt.Appendf(nil, `{"reference":%d,"orderId":%q,"amount":%s,"currency":"EUR","method":%q,"status":%q,"at":%q}`,
		1<<60+rand.Int64N(1<<60), id, money(495+rand.N(30_000)), pick("card", "card", "wallet", "invoice"),
		pick("captured", "captured", "captured", "captured", "authorised", "declined"), stamp(at))
}

func accessLine(at time.Time) (string, []byte) {
	return "", fmt.Appendf(nil, `203.0.113.%d - - [%s] "GET %s HTTP/1.1" %d %d`,
		1+rand.N(254), at.UTC().Format("02/Jan/2006:15:04:05 -0700"), pick("/", "/basket", "/checkout", "/products/"+pick(products...).sku),
		pick(200, 200, 200, 200, 200, 200, 304, 404, 500), 300+rand.N(20_000))
}

// customerUpdate now and then closes an account, with a tombstone.
func customerUpdate(at time.Time) (string, []byte) {
	id, city := customer()
	if rand.N(25) == 0 {
		return id, nil
	}
	return id, fmt.Appendf(nil, `{"id":%q,"city":%q,"tier":%q,"newsletter":%t,"updatedAt":%q}`,
		id, city, pick("standard", "standard", "plus"), rand.N(2) == 0, stamp(at))
}
