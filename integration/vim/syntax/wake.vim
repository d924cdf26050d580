" Vim syntax for Wake. Braces hold C, except those of a handler, compound, event or stage.
if exists('b:current_syntax')
  finish
endif

syntax include @wakeC syntax/c.vim
unlet! b:current_syntax
" C's own region for braces would hide the calls inside nested blocks.
silent! syntax clear cBlock cCurlyError
syntax cluster wakeC remove=cBlock

syntax cluster wakeItems contains=wakeComment,wakeString,wakeNumber,wakeConstant,wakeType,wakeArrow
syntax cluster wakeItems add=wakeKeyword,wakeImport,wakeOption,wakeBody

syntax keyword wakeType bytes string duration function bool char short int long signed unsigned
syntax keyword wakeType float double void
syntax match wakeType /\<\h\w*_t\>/
syntax keyword wakeConstant true false cpus
syntax match wakeNumber /\<\d[0-9A-Za-z_.]*/
syntax match wakeArrow /->/
syntax region wakeString start=/"/ skip=/\\./ end=/"/ oneline
syntax region wakeString start=/'/ skip=/\\./ end=/'/ oneline

" These words are keywords only where they start a declaration; elsewhere they can be names.
syntax match wakeKeyword /\.\@1<!\<\%(graph\|param\|const\|state\|local\|input\|output\|on\|alarm\|watch\|counter\|gauge\|histogram\|per\)\ze\s\+\h/
syntax match wakeKeyword /\.\@1<!\<every\ze\s\+[0-9A-Za-z_{]/
syntax match wakeKeyword /\%(^\|[{};]\)\s*\zs\<\%(input\|output\)\ze\s*:/
syntax match wakeKeyword /\%(^\|[{};]\)\s*\zs\<c\ze\s*{/
syntax match wakeImport /\<\%(include\|import\)\ze\s*["<]/ nextgroup=wakeHeader skipwhite
syntax match wakeHeader /<[^>]*>/ contained
syntax match wakeOption /[[(,]\@1<=\s*\zs\<\%(threads\|ordered\|capacity\|wait\|cpu\|priority\|full\|timeout\|merge\|after\|feedback\|all\|handoff\)\ze\s*[]:,]/

syntax region wakeBody matchgroup=wakeBrace start=/{/ end=/}/ contains=@wakeC,wakeCall,wakeBody
syntax match wakeCall /\%(\.\|->\)\@2<!\<\%(emit\|emit_to\|emitf\|emitf_to\|complete\|fail\|keep\|forget\|stopping\|suspend\|resume\|now\|schedule\|cancel\|watch\|unwatch\|arguments\|simulated\|kept_size\|keep_in\|end_batch\|can_watch\|hold_back\|let_go\|is_marked\|count\|observe\)\ze\s*(/ contained containedin=cParen
syntax keyword wakeSelf self contained containedin=wakeBody,cParen

syntax match wakeDefinition /\<\%(handler\|compound\|event\|stage\)\ze\s\+\h/ nextgroup=wakeName skipwhite
syntax match wakeName /\h\w*\%(\s*<[^>]*>\)\=/ contained nextgroup=wakeParameters,wakeBlock skipwhite skipempty
syntax region wakeParameters start=/(/ end=/)/ contained contains=@wakeItems nextgroup=wakeBlock skipwhite skipempty
syntax region wakeBlock matchgroup=wakeBrace start=/{/ end=/}/ contained contains=@wakeItems

syntax region wakeComment start=+//+ end=/$/ contains=@Spell
syntax region wakeComment start=+/\*+ end=+\*/+ contains=@Spell
syntax sync fromstart

highlight default link wakeArrow Operator
highlight default link wakeCall Function
highlight default link wakeComment Comment
highlight default link wakeConstant Constant
highlight default link wakeDefinition Keyword
highlight default link wakeHeader String
highlight default link wakeImport Include
highlight default link wakeKeyword Keyword
highlight default link wakeName Identifier
highlight default link wakeNumber Number
highlight default link wakeOption Label
highlight default link wakeSelf Identifier
highlight default link wakeString String
highlight default link wakeType Type

let b:current_syntax = 'wake'
