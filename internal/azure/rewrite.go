package azure

import (
	"bytes"
	"encoding/json"
	"slices"
)

// document is a JSON object whose values pass through unread unless they are edited.
type document map[string]json.RawMessage

// rewrite returns the object without the entries that the operation removes, or with its mark.
func (o op) rewrite(body json.RawMessage) (json.RawMessage, error) {
	if o.action == mark {
		return edit(body, nil, o.addMark)
	}
	const pools = "loadBalancerBackendAddressPools"
	inProfile := []string{"networkInterfaceConfigurations", "properties", "ipConfigurations", "properties"}
	switch o.kind {
	case kindBalancer:
		return edit(body, []string{"properties"}, o.dropFrom("frontendIPConfigurations", "loadBalancingRules", "probes"))
	case kindRouteTable:
		return edit(body, []string{"properties"}, o.dropFrom("routes"))
	case kindNIC:
		return edit(body, []string{"properties", "ipConfigurations", "properties"}, o.dropFrom(pools))
	case kindScaleSet:
		return edit(body, append([]string{"properties", "virtualMachineProfile", "networkProfile"}, inProfile...), o.dropFrom(pools))
	case kindInstance:
		return edit(body, append([]string{"properties", "networkProfileConfiguration"}, inProfile...), o.dropFrom(pools))
	}
	body, err := edit(body, []string{"properties"}, o.dropFrom("securityRules"))
	if err != nil || len(o.destinations) == 0 {
		return body, err
	}
	return edit(body, []string{"properties", "securityRules"}, o.dropDestinations)
}

// edit applies change to each object at the end of a path, stepping through every list on the way.
func edit(value json.RawMessage, path []string, change func(document) error) (json.RawMessage, error) {
	var err error
	if !bytes.HasPrefix(value, []byte("{")) {
		var items []json.RawMessage
		if err := json.Unmarshal(value, &items); err != nil {
			return nil, err
		}
		for i := range items {
			if items[i], err = edit(items[i], path, change); err != nil {
				return nil, err
			}
		}
		return json.Marshal(items)
	}
	var doc document
	if err := json.Unmarshal(value, &doc); err != nil {
		return nil, err
	}
	switch {
	case len(path) == 0:
		err = change(doc)
	case doc[path[0]] == nil:
		return value, nil
	default:
		doc[path[0]], err = edit(doc[path[0]], path[1:], change)
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(doc)
}

// update replaces one value, which is the zero value if the document has none.
func update[T any](doc document, name string, change func(T) T) (err error) {
	var value T
	if doc[name] != nil {
		if err := json.Unmarshal(doc[name], &value); err != nil {
			return err
		}
	}
	doc[name], err = json.Marshal(change(value))
	return err
}

func (o op) dropFrom(lists ...string) func(document) error {
	drop := map[key]bool{}
	for _, k := range o.drop {
		drop[k] = true
	}
	without := func(entries []json.RawMessage) []json.RawMessage {
		return slices.DeleteFunc(entries, func(entry json.RawMessage) bool {
			var r ref
			return json.Unmarshal(entry, &r) == nil && drop[r.key()]
		})
	}
	return func(doc document) error {
		for _, name := range lists {
			if doc[name] == nil {
				continue
			}
			if err := update(doc, name, without); err != nil {
				return err
			}
		}
		return nil
	}
}

// dropDestinations edits only the plural property: a rule that keeps some destinations had several.
func (o op) dropDestinations(rule document) (err error) {
	var id string
	if err := json.Unmarshal(rule["id"], &id); err != nil {
		return err
	}
	gone := map[string]bool{}
	for _, address := range o.destinations[keyOf(id)] {
		gone[address] = true
	}
	if len(gone) == 0 {
		return nil
	}
	rule["properties"], err = edit(rule["properties"], nil, func(properties document) error {
		return update(properties, "destinationAddressPrefixes", func(addresses []string) []string {
			return slices.DeleteFunc(addresses, func(address string) bool { return gone[address] })
		})
	})
	return err
}

func (o op) addMark(doc document) error {
	return update(doc, "tags", func(tags map[string]string) map[string]string {
		if tags == nil {
			tags = map[string]string{}
		}
		tags[markTag] = o.mark
		return tags
	})
}
