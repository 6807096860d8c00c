/* aclrtlaunch_<kernel>(blocks, stream, arguments...), which ACLRT_LAUNCH_KERNEL names. Pointers travel as void *, and
 * a structure by its address. */
#include "../memory.h"
#include "passes.h"

enum passing { AS_IT_IS, AS_VOID_POINTER, BY_ADDRESS };

static enum passing passing_of(const struct parameter *parameter)
{
    static const char *const scalar_words = "const bool char short int long float double signed unsigned half "
                                            "bfloat16_t size_t int8_t int16_t int32_t int64_t uint8_t uint16_t "
                                            "uint32_t uint64_t std ::";
    enum passing passing = AS_IT_IS;
    for (const struct token *token = parameter->span.first; token < parameter->span.end; token++) {
        if (is(token, "*"))
            return AS_VOID_POINTER;
        if (token != parameter->name && !is_address_space(token) && !is_one_of(token, scalar_words))
            passing = BY_ADDRESS;
    }
    return passing;
}

static char *type_text(const struct parameter *parameter)
{
    return span_text((struct span){parameter->span.first, parameter->name ? parameter->name : parameter->span.end});
}

char *add_launch_function(const struct declaration *kernel)
{
    int length = (int)kernel->name->length;
    const char *name = kernel->name->text;
    SCOPED char *signature, *arguments;
    size_t signature_size, arguments_size;
    FILE *to_signature = must(open_memstream(&signature, &signature_size));
    FILE *to_arguments = must(open_memstream(&arguments, &arguments_size));
    fprintf(to_signature, "uint32_t aclrtlaunch_%.*s(uint32_t blocks, void *stream", length, name);
    struct token *cursor = kernel->parameters + 1;
    struct parameter parameter;
    for (int i = 0; next_parameter(&cursor, &parameter); i++) {
        SCOPED char *type = type_text(&parameter);
        enum passing passing = passing_of(&parameter);
        fputs(i ? ", " : "", to_arguments);
        if (passing == AS_IT_IS) {
            fprintf(to_signature, ", %s argument%d", type, i);
            fprintf(to_arguments, "argument%d", i);
        } else if (passing == AS_VOID_POINTER) {
            fprintf(to_signature, ", const void *argument%d", i);
            fprintf(to_arguments, "(%s)argument%d", type, i);
        } else {
            fprintf(to_signature, ", const void *argument%d", i);
            fprintf(to_arguments, "*(%s *)argument%d", type, i);
        }
    }
    fclose(to_signature);
    fclose(to_arguments);
    insert_after(
        kernel->body->partner,
        " extern \"C\" __attribute__((visibility(\"default\"))) %s) { ::acsim::launch armed(blocks, 0, stream);"
        " armed.called_from(__builtin_return_address(0)); %.*s(%s); return acsim_launch_finish(); }",
        signature, length, name, arguments);
    return formatted("extern \"C\" %s);", signature);
}
