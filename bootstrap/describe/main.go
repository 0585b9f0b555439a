// Command describe prints the OpenAPI document, from which the console's types are generated.
package main

import (
	"log"
	"os"

	"loupe/http"
)

func main() {
	document, err := http.OpenAPI("dev")
	if err == nil {
		_, err = os.Stdout.Write(document)
	}
	if err != nil {
		log.Fatal(err)
	}
}
