package http

import (
	"loupe/actors/message"
)

func listGroups(c *call, in paging) (none listing[group], err error) {
	page, err := in.page()
	if err != nil {
		return none, err
	}
	groups, err := ask(c, &message.ListGroups{Page: page})
	return newListing(groups, page, newGroup), err
}

type groupsOnTopicRequest struct {
	topicPath
	paging
}

func listGroupsOnTopic(c *call, in groupsOnTopicRequest) (none listing[group], err error) {
	page, err := in.page()
	if err != nil {
		return none, err
	}
	groups, err := ask(c, &message.ListGroups{Topic: in.Topic, Page: page})
	if err == nil && groups.Total == 0 {
		_, err = ask(c, &message.GetTopic{Name: in.Topic}) // a misspelt topic is not an unread one
	}
	return newListing(groups, page, groupOn(in.Topic)), err
}

type groupPath struct {
	Group string `path:"group"`
}

func getGroup(c *call, in groupPath) (groupDetail, error) {
	view, err := ask(c, &message.GetGroup{ID: in.Group})
	if err != nil {
		return groupDetail{}, err
	}
	return newGroupDetail(view), nil
}
