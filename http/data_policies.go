package http

import (
	"fmt"

	"loupe/actors/message"
	"loupe/journal/event"
)

type dataPolicyBody struct {
	Name        string   `json:"name"`
	Category    string   `json:"category"`
	Impact      string   `json:"impactType"`
	Obfuscation string   `json:"obfuscation"`
	Datasets    []string `json:"datasets"`
	Fields      []string `json:"fields"`
}

type dataPolicy struct {
	ID string `json:"id"`
	dataPolicyBody
	LastUpdated     *isoTime         `json:"lastUpdated"` // null in the plan of a new policy
	LastUpdatedUser string           `json:"lastUpdatedUser"`
	Versions        int              `json:"versions"`
	Reach           dataPolicyImpact `json:"impact"`
}

type dataPolicyImpact struct {
	ConnectionEntities []impactedEntities `json:"connectionEntities"`
	Processors         []impactedApp      `json:"processors"`
	Connectors         []impactedApp      `json:"connectors"`
	Apps               []impactedApp      `json:"apps"`
}

type impactedEntities struct {
	ConnectionName string   `json:"connectionName"`
	ConnectionType string   `json:"connectionType"`
	Entities       []string `json:"entities"`
}

type impactedApp struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Type string `json:"type"`
}

func newDataPolicy(view message.DataPolicyView) dataPolicy {
	unknown := []impactedApp{}
	policy := dataPolicy{
		ID: view.ID, dataPolicyBody: dataPolicyBody(view.DataPolicy), LastUpdatedUser: view.UpdatedBy, Versions: view.Versions,
		Reach: dataPolicyImpact{[]impactedEntities{}, unknown, unknown, unknown},
	}
	policy.Reach.Processors = mapped(view.Processors, func(p event.Processor) impactedApp { return impactedApp{p.ID, p.Name, "PROCESSOR"} })
	if !view.UpdatedAt.IsZero() {
		policy.LastUpdated = new(newISOTime(view.UpdatedAt))
	}
	if len(view.Topics) > 0 {
		policy.Reach.ConnectionEntities = []impactedEntities{{"kafka", "KAFKA", view.Topics}}
	}
	return policy
}

func listDataPolicies(c *call, _ nothing) ([]dataPolicy, error) {
	views, err := ask(c, &message.ListDataPolicies{})
	return mapped(views, newDataPolicy), err
}

type dataPolicyPath struct {
	ID string `path:"id"`
}

func getDataPolicy(c *call, in dataPolicyPath) (dataPolicy, error) {
	view, err := ask(c, &message.GetDataPolicy{ID: in.ID})
	return newDataPolicy(view), err
}

type savedDataPolicy = savedOrPlan[dataPolicy, plan[dataPolicy]]

// saveDataPolicy adds a policy if id is empty.
func saveDataPolicy(c *call, id string, r rehearsal, body dataPolicyBody) (answer savedDataPolicy, _ error) {
	change, err := ask(c, &message.ChangeDataPolicy{ID: id, Wanted: new(event.DataPolicy(body)), DryRun: r.DryRun})
	if answer.plan = planChange(r, change, newDataPolicy); err == nil && !r.DryRun {
		answer.saved = newDataPolicy(*change.After)
	}
	return answer, err
}

type addDataPolicyRequest struct {
	rehearsal
	Body dataPolicyBody
}

func addDataPolicy(c *call, in addDataPolicyRequest) (savedDataPolicy, error) {
	return saveDataPolicy(c, "", in.rehearsal, in.Body)
}

type replaceDataPolicyRequest struct {
	dataPolicyPath
	rehearsal
	Body dataPolicyBody
}

func replaceDataPolicy(c *call, in replaceDataPolicyRequest) (savedDataPolicy, error) {
	return saveDataPolicy(c, in.ID, in.rehearsal, in.Body)
}

type removeDataPolicyRequest struct {
	dataPolicyPath
	rehearsal
}

func removeDataPolicy(c *call, in removeDataPolicyRequest) (doneOrPlan[plan[dataPolicy]], error) {
	change, err := ask(c, &message.ChangeDataPolicy{ID: in.ID, DryRun: in.DryRun})
	return answerChange(in.rehearsal, fmt.Sprintf("Data policy %s was removed.", in.ID), change, newDataPolicy), err
}

func listDataCategories(c *call, _ nothing) ([]string, error) {
	choices, err := ask(c, &message.GetDataPolicyChoices{})
	return choices.Categories, err
}

func listObfuscations(c *call, _ nothing) ([]string, error) {
	choices, err := ask(c, &message.GetDataPolicyChoices{})
	return choices.Obfuscations, err
}

func listImpactTypes(c *call, _ nothing) ([]string, error) {
	choices, err := ask(c, &message.GetDataPolicyChoices{})
	return choices.Impacts, err
}
