heat_template_version: 2018-08-31
description: What Heat makes in ways of its own.

parameters:
  # Only the user knows it.
  password: { type: string, hidden: true }
  tokens: { type: number, default: 3 }
  gone: { type: comma_delimited_list, default: [] }

resources:
  key:
    type: OS::Nova::KeyPair
    properties:
      name: { get_param: OS::stack_name }
      public_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f
  net: { type: OS::Neutron::Net }
  subnet:
    type: OS::Neutron::Subnet
    properties: { network: { get_resource: net }, cidr: 10.9.0.0/24 }
  router:
    type: OS::Neutron::Router
    properties: { external_gateway_info: { network: public } }
  gateway:
    type: OS::Neutron::Port
    properties:
      network: { get_resource: net }
      fixed_ips: [{ subnet: { get_resource: subnet }, ip_address: 10.9.0.1 }]
  link:
    type: OS::Neutron::RouterInterface
    properties: { router: { get_resource: router }, port: { get_resource: gateway } }
  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules: [{ protocol: tcp, port_range_min: 23, port_range_max: 23 }, { protocol: icmp }]
  apart:
    type: OS::Nova::ServerGroup
    properties: { policies: [soft-anti-affinity] }
  box:
    type: OS::Swift::Container
    properties: { PurgeOnDelete: true }
  secrets:
    type: OS::Heat::ResourceGroup
    properties:
      count: { get_param: tokens }
      removal_policies: [{ resource_list: { get_param: gone } }]
      resource_def: { type: My::Token }
  vm:
    type: lib/vm.yaml
    depends_on: link
    properties:
      subnet: { get_resource: subnet }
      password: { get_param: password }
      key: { get_resource: key }
      firewall: { get_resource: firewall }

outputs:
  secrets: { value: { get_attr: [secrets, attributes, value] } }
  identity: { value: [{ get_param: OS::stack_name }, { get_param: OS::stack_id }, { get_attr: [vm, identity] }] }
