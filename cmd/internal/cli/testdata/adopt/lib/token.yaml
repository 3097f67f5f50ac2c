heat_template_version: 2016-10-14
resources:
  random: { type: OS::Heat::RandomString }
outputs:
  value: { value: { get_attr: [random, value] } }
