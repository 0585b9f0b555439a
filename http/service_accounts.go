package http

import (
	"fmt"

	"loupe/actors/message"
)

type serviceAccount struct {
	Name     string   `json:"name"`
	Owner    string   `json:"owner,omitempty"`
	Groups   []string `json:"groups"`
	HasToken bool     `json:"hasToken"`
}

func newServiceAccount(a message.Account) serviceAccount {
	return serviceAccount{Name: a.Name, Owner: a.Owner, Groups: orEmpty(a.Roles), HasToken: a.HasToken}
}

func serviceNamed(name string) message.AccountName {
	return message.AccountName{Name: name, Service: true}
}

func listServiceAccounts(c *call, _ nothing) ([]serviceAccount, error) {
	all, err := ask(c, &message.ListAccounts{Services: true})
	return mapped(all, newServiceAccount), err
}

func getServiceAccount(c *call, in byName) (serviceAccount, error) {
	found, err := ask(c, &message.GetAccount{AccountName: serviceNamed(in.Name)})
	return newServiceAccount(found), err
}

type serviceAccountRequest struct {
	rehearsal
	Body struct {
		Name     string   `json:"name"`
		Owner    *string  `json:"owner"`
		Groups   []string `json:"groups"`
		Token    string   `json:"token"`
		HasToken bool     `json:"hasToken"` // ignored, so that an answer can be sent back
	}
}

func (in serviceAccountRequest) question(name string) *message.PutAccount {
	return &message.PutAccount{AccountName: serviceNamed(name), DryRun: in.DryRun, Owner: in.Body.Owner, Groups: in.Body.Groups, Secret: message.Secret(in.Body.Token)}
}

type serviceAccountCreation struct {
	serviceAccountRequest
	WithoutToken bool `query:"withoutToken"`
}

// serviceToken is shown this once.
type serviceToken struct {
	Token string `json:"token"`
}

type createdServiceAccount = savedOrPlan[serviceToken, plan[serviceAccount]]

func createServiceAccount(c *call, in serviceAccountCreation) (createdServiceAccount, error) {
	question := in.question(in.Body.Name)
	question.Create, question.WithoutToken = true, in.WithoutToken
	saved, err := ask(c, question)
	return createdServiceAccount{serviceToken{string(saved.Token)}, planChange(in.rehearsal, saved.Plan, newServiceAccount)}, err
}

type serviceAccountUpdate struct {
	byName
	serviceAccountRequest
}

func putServiceAccount(c *call, in serviceAccountUpdate) (none doneOrPlan[plan[serviceAccount]], _ error) {
	if err := in.sameName("name", in.Body.Name); err != nil {
		return none, err
	}
	saved, err := ask(c, in.question(in.Name))
	return answerChange(in.rehearsal, fmt.Sprintf("Service account '%s' was saved.", in.Name), saved.Plan, newServiceAccount), err
}

func deleteServiceAccount(c *call, in removal) (doneOrPlan[plan[serviceAccount]], error) {
	change, err := ask(c, &message.DeleteAccount{AccountName: serviceNamed(in.Name), DryRun: in.DryRun})
	return answerChange(in.rehearsal, fmt.Sprintf("Service account '%s' was deleted.", in.Name), change, newServiceAccount), err
}

type rotation struct {
	byName
	Body serviceToken
}

func rotateServiceToken(c *call, in rotation) (serviceToken, error) {
	token, err := ask(c, &message.RotateToken{Name: in.Name, Token: message.Secret(in.Body.Token)})
	return serviceToken{string(token)}, err
}

func revokeServiceToken(c *call, in byName) (text, error) {
	_, err := ask(c, &message.RevokeToken{Name: in.Name})
	return text(fmt.Sprintf("Service account '%s' has no token now.", in.Name)), err
}
