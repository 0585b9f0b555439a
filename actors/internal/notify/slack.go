package notify

import (
	"context"
	"net/url"
	"strings"

	"loupe/journal/event"
)

func slackKind() Kind {
	return Kind{
		Connection: Template{Name: "Slack", Description: "A Slack incoming webhook", Properties: []Property{
			{Key: "webhookUrl", Description: "The webhook's URL", Required: true, Secret: true},
		}},
		Channel: Template{Name: "Slack", Description: "Posts alerts in Slack", Properties: []Property{
			{Key: "channel", Description: "The Slack channel; only a legacy webhook obeys it"},
			{Key: "username", Description: "The sender's name; only a legacy webhook obeys it"},
			{Key: "icon-url", Description: "The sender's icon; only a legacy webhook obeys it", URL: true},
		}},
		Check: checkWith(slackURL),
		New: func(connection, channel Values) (Sender, error) {
			target, err := slackURL(connection)
			if err != nil {
				return nil, err
			}
			return slack{target, slackMessage{
				Channel: channel.text("channel"), Username: channel.text("username"), IconURL: channel.text("icon-url"),
			}}, nil
		},
	}
}

func slackURL(connection Values) (*url.URL, error) {
	return parseURL("webhookUrl", connection.text("webhookUrl"))
}

type slack struct {
	target *url.URL
	blank  slackMessage
}

type slackMessage struct {
	Channel     string            `json:"channel,omitempty"`
	Username    string            `json:"username,omitempty"`
	IconURL     string            `json:"icon_url,omitempty"`
	Attachments []slackAttachment `json:"attachments"`
}

type slackAttachment struct {
	Fallback string       `json:"fallback"`
	Colour   string       `json:"color"`
	Title    string       `json:"title"`
	Text     string       `json:"text"`
	Footer   string       `json:"footer"`
	Time     int64        `json:"ts"`
	Fields   []slackField `json:"fields"`
}

type slackField struct {
	Title string `json:"title"`
	Value string `json:"value"`
	Short bool   `json:"short"`
}

var (
	// slackEscaper keeps a name such as <!channel> from becoming a mention or a link.
	slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	slackColours = map[event.Level]string{
		event.Info: "good", event.Low: "warning", event.Medium: "warning", event.High: "danger", event.Critical: "danger",
	}
)

func (s slack) Send(ctx context.Context, n Notice) error {
	title, text := slackEscaper.Replace(shorten(n.title(), 250)), slackEscaper.Replace(shorten(n.Summary, 3000))
	message := s.blank
	message.Attachments = []slackAttachment{{
		Fallback: title + "\n" + text, Colour: slackColours[n.shownLevel()],
		Title: title, Text: text, Footer: product, Time: n.Time.Unix(),
		Fields: []slackField{
			{"Level", string(n.shownLevel()), true},
			{"Category", slackEscaper.Replace(string(n.Category)), true},
		},
	}}
	return postJSON(ctx, s.target, nil, message)
}
