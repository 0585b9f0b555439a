package http

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"loupe/actors/message"
	"loupe/journal/event"
)

type user struct {
	Username string   `json:"username"`
	Email    string   `json:"email,omitempty"`
	Groups   []string `json:"groups"`
	Type     string   `json:"type"`
	// Configured marks a user of the server's configuration, which the API cannot change.
	Configured bool `json:"configured"`
}

func newUser(a message.Account) user {
	return user{
		Username: a.Name, Email: a.Email, Groups: orEmpty(a.Roles),
		Type: string(cmp.Or(a.Kind, event.BasicAccount)), Configured: a.Kind == event.ConfiguredAccount,
	}
}

type byName struct {
	Name string `path:"name"`
}

type removal struct {
	byName
	rehearsal
}

// sameName refuses a body that names something else than the path, since nothing is renamed.
func (path byName) sameName(field, inBody string) error {
	if inBody = strings.TrimSpace(inBody); inBody != "" && !strings.EqualFold(norm.NFC.String(inBody), norm.NFC.String(strings.TrimSpace(path.Name))) {
		return message.Invalid.Errorf("%s is %.200q in the body and %.200q in the path, and a name cannot be changed", field, inBody, path.Name)
	}
	return nil
}

func listUsers(c *call, _ nothing) ([]user, error) {
	all, err := ask(c, &message.ListAccounts{})
	return mapped(all, newUser), err
}

func getUser(c *call, in byName) (user, error) {
	found, err := ask(c, &message.GetAccount{AccountName: message.AccountName{Name: in.Name}})
	return newUser(found), err
}

type userRequest struct {
	rehearsal
	Body struct {
		Username   string   `json:"username"`
		Email      *string  `json:"email"`
		Groups     []string `json:"groups"`
		Password   string   `json:"password"`
		Type       string   `json:"type"`
		Configured bool     `json:"configured"` // ignored, so that an answer can be sent back
	}
}

func (in userRequest) save(c *call, name string, create bool) (doneOrPlan[plan[user]], error) {
	saved, err := ask(c, &message.PutAccount{
		AccountName: message.AccountName{Name: name}, Create: create, DryRun: in.DryRun,
		Email: in.Body.Email, Groups: in.Body.Groups, Secret: message.Secret(in.Body.Password),
	})
	return answerChange(in.rehearsal, fmt.Sprintf("User '%s' was saved.", name), saved.Plan, newUser), err
}

func createUser(c *call, in userRequest) (none doneOrPlan[plan[user]], _ error) {
	if kind := strings.TrimSpace(in.Body.Type); kind != "" && !strings.EqualFold(kind, string(event.BasicAccount)) {
		return none, message.Invalid.Errorf("type is %.40q, and must be BASIC; users of LDAP and single sign-on appear when they first log in", kind)
	}
	return in.save(c, in.Body.Username, true)
}

type userUpdate struct {
	byName
	userRequest
}

func putUser(c *call, in userUpdate) (none doneOrPlan[plan[user]], _ error) {
	if err := in.sameName("username", in.Body.Username); err != nil {
		return none, err
	}
	return in.save(c, in.Name, false)
}

func deleteUser(c *call, in removal) (doneOrPlan[plan[user]], error) {
	change, err := ask(c, &message.DeleteAccount{AccountName: message.AccountName{Name: in.Name}, DryRun: in.DryRun})
	return answerChange(in.rehearsal, fmt.Sprintf("User '%s' was deleted.", in.Name), change, newUser), err
}

type passwordRequest struct {
	byName
	Body struct {
		Value   string `json:"value"`
		Current string `json:"current"`
	}
}

func setPassword(c *call, in passwordRequest) (text, error) {
	_, err := ask(c, &message.SetPassword{User: in.Name, Password: message.Secret(in.Body.Value), Current: message.Secret(in.Body.Current)})
	return text(fmt.Sprintf("The password of '%s' was changed, and their logins have ended.", in.Name)), err
}
