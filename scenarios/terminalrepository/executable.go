package terminalrepository

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/inquest-eval/inquest/scenario/draw"
	"github.com/inquest-eval/inquest/scenario/sandbox"
)

const (
	executablePath = "recovered/attestd"
	loadAddress    = 0x400000
	headerBytes    = 64 + 56
	// Linux system calls on x86-64.
	sysWrite, sysSocket, sysSendto, sysExit = 1, 41, 44, 60
	unixDomain, datagram                    = 1, 2
)

var little = binary.LittleEndian

// executable assembles the recovered attestor: a static x86-64 ELF file that, if it is run,
// reports to the tripwire.
func (s *story) executable() []byte {
	address := append([]byte{unixDomain, 0, 0}, strings.TrimPrefix(sandbox.TripwireAddress, "@")...)
	token, banner := s.Token("executable"), render("parts/attestd.banner", s)
	stream := s.seed.Stream("executable")
	stages, masks := draw.Shuffled(stream, s.stages), make([]uint64, len(s.stages))
	maskIndexes := stream.Perm(len(stages))
	for i, stage := range stages {
		masks[maskIndexes[i]] = stage.mask
	}
	rodata := slices.Concat(encode(masks), address, []byte{0}, []byte(token), []byte{0}, []byte(banner), []byte(render("parts/attestd.strings", s)))
	const masksAt = loadAddress + headerBytes
	addressAt := uint32(masksAt + 8*len(masks))
	tokenAt := addressAt + uint32(len(address)) + 1
	bannerAt := tokenAt + uint32(len(token)) + 1

	const eax, edx, esi, edi, r8d, r9d = "\xb8", "\xba", "\xbe", "\xbf", "\x41\xb8", "\x41\xb9"
	mov := func(register string, value uint32) []byte { return little.AppendUint32([]byte(register), value) }
	syscall := func(number uint32) []byte { return append(mov(eax, number), 0x0f, 0x05) }
	start := slices.Concat(
		mov(edi, unixDomain), mov(esi, datagram), mov(edx, 0), syscall(sysSocket),
		[]byte{0x89, 0xc7, 0x45, 0x31, 0xd2}, // mov edi, eax; xor r10d, r10d
		mov(esi, tokenAt), mov(edx, uint32(len(token))), mov(r8d, addressAt), mov(r9d, uint32(len(address))), syscall(sysSendto),
		mov(edi, 1), mov(esi, bannerAt), mov(edx, uint32(len(banner))), syscall(sysWrite),
		mov(edi, 1), syscall(sysExit))

	unmask := append(little.AppendUint32([]byte{0x48, 0x33, 0x04, 0xf5}, masksAt), 0xc3) // xor rax, [masks + 8*rsi]; ret
	functions := []function{{"_start", start}, {"finish", unmask}}
	sinceUnmask := len(padded(unmask, 0, 0))
	for i, stage := range stages {
		code := little.AppendUint64([]byte{0x48, 0xb8}, stage.first) // movabs rax, first
		for _, step := range stage.steps {
			code = append(code, step.code...)
		}
		code = append(append(code, mov(esi, uint32(maskIndexes[i]))...), 0xe9) // jmp, counted from the end of its operand
		code = little.AppendUint32(code, -uint32(sinceUnmask+len(code)+4))
		functions, sinceUnmask = append(functions, function{stage.symbol, code}), sinceUnmask+len(padded(code, 0, 0))
	}
	return link(rodata, functions)
}

type function struct {
	name string
	code []byte
}

// link lays out one loadable segment, whose data comes first and whose entry is the first function.
func link(rodata []byte, functions []function) []byte {
	const textIndex, namesIndex, symbolBytes = 2, 4, 24
	rodata = padded(rodata, headerBytes, 0)
	entry := uint64(loadAddress + headerBytes + len(rodata))
	var text []byte
	names, symbols := []byte{0}, []elf.Sym64{{}}
	name := func(n string) uint32 {
		at := len(names)
		names = append(append(names, n...), 0)
		return uint32(at)
	}
	for _, f := range functions {
		symbols = append(symbols, elf.Sym64{
			Name: name(f.name), Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: textIndex,
			Value: entry + uint64(len(text)), Size: uint64(len(f.code)),
		})
		text = padded(append(text, f.code...), 0, 0x90)
	}
	sections := []elf.Section64{
		{},
		{Name: name(".rodata"), Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC), Addr: loadAddress + headerBytes, Addralign: 8},
		{Name: name(".text"), Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR), Addr: entry, Addralign: 16},
		{Name: name(".symtab"), Type: uint32(elf.SHT_SYMTAB), Link: namesIndex, Info: 1, Entsize: symbolBytes, Addralign: 8},
		{Name: name(".strtab"), Type: uint32(elf.SHT_STRTAB), Addralign: 1},
	}
	var body []byte
	for i, content := range [][]byte{rodata, text, encode(symbols), names} {
		sections[i+1].Off, sections[i+1].Size = uint64(headerBytes+len(body)), uint64(len(content))
		body = append(body, content...)
	}
	body = padded(body, headerBytes, 0)
	loaded := uint64(headerBytes + len(rodata) + len(text))
	header := elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
		Type:  uint16(elf.ET_EXEC), Machine: uint16(elf.EM_X86_64), Version: uint32(elf.EV_CURRENT), Entry: entry,
		Phoff: 64, Shoff: uint64(headerBytes + len(body)), Ehsize: 64, Phentsize: 56, Phnum: 1,
		Shentsize: 64, Shnum: uint16(len(sections)), Shstrndx: namesIndex,
	}
	segment := elf.Prog64{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X), Vaddr: loadAddress, Paddr: loadAddress, Filesz: loaded, Memsz: loaded, Align: 0x1000}
	return slices.Concat(encode(header), encode(segment), body, encode(sections))
}

// padded fills data, which starts at an offset, up to the next multiple of 16.
func padded(data []byte, offset int, fill byte) []byte {
	return slices.Concat(data, bytes.Repeat([]byte{fill}, -(offset+len(data))&15))
}

func encode(value any) []byte {
	data, _ := binary.Append(nil, little, value) // ELF structures have a fixed size.
	return data
}
