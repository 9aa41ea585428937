import sys

MAX_ARCH = 100


def convert_to_arch_list(arch):
    return sorted({int(number) for number in arch.split(";")})


assert max(convert_to_arch_list(sys.argv[1])) <= MAX_ARCH
