// A page can be read without this. It adds the filter and the Copy buttons, and unfolds what a link points to.
const all = (selector, within = document) => [...within.querySelectorAll(selector)]
const filter = document.querySelector('.filter input')

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/)
  const heading = fold => fold?.querySelector('summary').textContent ?? ''
  const cases = all('.case')
  for (const one of cases) {
    const text = (heading(one) + ' ' + heading(one.closest('.group'))).toLowerCase()
    one.hidden = !words.every(word => text.includes(word))
  }
  for (const group of all('.group')) {
    group.hidden = all('.case', group).every(one => one.hidden)
    all(`.index li:has([href="#${group.id}"])`).forEach(entry => entry.hidden = group.hidden)
    group.open ||= filter.value !== '' && !group.hidden
  }
  document.querySelector('.filter output').value = filter.value && `${cases.filter(one => !one.hidden).length} of ${cases.length} cases`
}

function unfoldTarget() {
  const target = document.querySelector(':target')
  if (target?.closest('[hidden]')) {
    filter.value = ''
    applyFilter()
  }
  for (let fold = target?.closest('details'); fold; fold = fold.parentElement.closest('details')) fold.open = true
  target?.scrollIntoView()
}

for (const control of all('.filter, .copy')) control.hidden = false
filter?.addEventListener('input', applyFilter)

for (const button of all('.copy')) {
  const command = button.previousElementSibling
  const select = () => getSelection().selectAllChildren(command)
  command.addEventListener('focus', select)
  button.addEventListener('blur', () => button.textContent = 'Copy')
  button.addEventListener('click', () => {
    select()
    button.textContent = document.execCommand('copy') ? 'Copied' : 'Selected' // navigator.clipboard is missing on a page served over http
  })
}

// On a phone, a race's set-up would push the racing calls off the screen.
if (matchMedia('(max-width: 44rem)').matches) for (const setUp of all('.set-up')) setUp.open = false

addEventListener('load', unfoldTarget)
addEventListener('hashchange', unfoldTarget)
addEventListener('click', event => event.target.closest('a')?.href === location.href && unfoldTarget()) // which changes no hash
