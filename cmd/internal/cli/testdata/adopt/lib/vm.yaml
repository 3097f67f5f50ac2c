heat_template_version: 2016-10-14
parameters:
  password: { type: string, hidden: true }
  subnet: { type: string }
  key: { type: string }
  firewall: { type: string }
resources:
  address:
    type: OS::Neutron::FloatingIP
    properties: { floating_network: public }
  # Heat makes a port for its first NIC, and lists it nowhere.
  server:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      key_name: { get_param: key }
      security_groups: [{ get_param: firewall }]
      metadata: { stack: { get_param: OS::stack_name }, password: { get_param: password } }
      networks:
        - { subnet: { get_param: subnet }, floating_ip: { get_resource: address } }
        - { network: private }
      user_data_format: RAW
      user_data: { get_file: boot.sh }
outputs:
  identity: { value: [{ get_param: OS::stack_name }, { get_param: OS::stack_id }] }
