package io.github.concurrencylimiter.spring.method.check.bytecode;

import io.github.concurrencylimiter.spring.method.check.bytecode.Bytecode.Call;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ConstantDynamic;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Reports the calls in one method, and where their arguments came from. To know that, it keeps an operand stack that has,
 * in place of each value, its source: the number of the local variable that it was loaded from, {@link Bytecode#ENCLOSING} or
 * {@link #OTHER}. Where branches meet with different sources, the source is {@link #OTHER}.
 */
final class CallFinder extends MethodVisitor implements Opcodes {

    private static final int OTHER = -1;
    private static final String LAMBDA_FACTORY = "java/lang/invoke/LambdaMetafactory";

    private final Consumer<Call> calls;
    private final Map<Label, List<Integer>> stacksAtJumps = new HashMap<>();
    private List<Integer> stack = new ArrayList<>();
    private boolean reachable = true;

    CallFinder(Consumer<Call> calls) {
        super(SpringAsmInfo.ASM_VERSION);
        this.calls = calls;
    }

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
        List<Integer> sources = invoke(descriptor, opcode != INVOKESTATIC);
        boolean virtual = opcode == INVOKEVIRTUAL || opcode == INVOKEINTERFACE;
        calls.accept(new Call(owner, name + descriptor, virtual, false, sources));
    }

    /** What a lambda captures becomes the first arguments of its method. */
    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        List<Integer> captured = invoke(descriptor, false);
        if (bootstrap.getOwner().equals(LAMBDA_FACTORY)
                && arguments[1] instanceof Handle method
                && method.getTag() != H_NEWINVOKESPECIAL) {
            boolean virtual = method.getTag() == H_INVOKEVIRTUAL || method.getTag() == H_INVOKEINTERFACE;
            calls.accept(new Call(method.getOwner(), method.getName() + method.getDesc(), virtual, true, captured));
        }
    }

    private List<Integer> invoke(String descriptor, boolean hasReceiver) {
        int slots = Stream.of(Type.getArgumentTypes(descriptor))
                .mapToInt(Type::getSize)
                .sum();
        List<Integer> sources = pop(slots + (hasReceiver ? 1 : 0));
        grow(Type.getReturnType(descriptor).getSize());
        return sources;
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
        switch (opcode) {
            case ALOAD -> stack.add(variable);
            case ILOAD, FLOAD -> grow(1);
            case LLOAD, DLOAD -> grow(2);
            case LSTORE, DSTORE -> pop(2);
            default -> pop(1);
        }
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        int size = Type.getType(descriptor).getSize();
        pop(opcode == GETFIELD || opcode == PUTFIELD ? 1 : 0);
        if (opcode == GETFIELD && name.equals("this$0")) {
            stack.add(Bytecode.ENCLOSING);
        } else {
            grow(opcode == GETFIELD || opcode == GETSTATIC ? size : -size);
        }
    }

    @Override
    public void visitInsn(int opcode) {
        if (opcode >= DUP && opcode <= DUP2_X2) {
            // DUP, DUP_X1 and DUP_X2 copy one slot to beneath 0, 1 or 2 others. The three after them copy two.
            List<Integer> copied = pop((opcode - DUP) / 3 + 1);
            List<Integer> passed = pop((opcode - DUP) % 3);
            Stream.of(copied, passed, copied).forEach(stack::addAll);
        } else if (opcode == SWAP) {
            List<Integer> both = pop(2);
            stack.addAll(List.of(both.get(1), both.get(0)));
        } else if ((opcode >= IRETURN && opcode <= RETURN) || opcode == ATHROW) {
            reachable = false;
        } else {
            grow(growthOf(opcode));
        }
    }

    /** These instructions take and give only numbers and arrays, so their sources do not matter. */
    private static int growthOf(int opcode) {
        return switch (opcode) {
            case LCONST_0, LCONST_1, DCONST_0, DCONST_1 -> 2;
            case ACONST_NULL, ICONST_M1, ICONST_0, ICONST_1, ICONST_2, ICONST_3, ICONST_4, ICONST_5 -> 1;
            case FCONST_0, FCONST_1, FCONST_2, I2L, I2D, F2L, F2D -> 1;
            case NOP, LALOAD, DALOAD, ARRAYLENGTH, INEG, LNEG, FNEG, DNEG, I2F, L2D, F2I, D2L, I2B, I2C, I2S -> 0;
            case POP2, LADD, LSUB, LMUL, LDIV, LREM, LAND, LOR, LXOR, DADD, DSUB, DMUL, DDIV, DREM -> -2;
            case IASTORE, FASTORE, AASTORE, BASTORE, CASTORE, SASTORE, LCMP, DCMPL, DCMPG -> -3;
            case LASTORE, DASTORE -> -4;
            default -> -1;
        };
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        grow(opcode == NEWARRAY ? 0 : 1);
    }

    @Override
    public void visitLdcInsn(Object value) {
        boolean wide = value instanceof Long
                || value instanceof Double
                || (value instanceof ConstantDynamic constant && constant.getSize() == 2);
        grow(wide ? 2 : 1);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
        if (opcode != CHECKCAST) {
            pop(opcode == NEW ? 0 : 1);
            grow(1);
        }
    }

    @Override
    public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
        grow(1 - dimensions);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        pop(opcode == GOTO ? 0 : opcode >= IF_ICMPEQ && opcode <= IF_ACMPNE ? 2 : 1);
        jumpTo(target);
        reachable = opcode != GOTO;
    }

    @Override
    public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... cases) {
        switchTo(otherwise, cases);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] cases) {
        switchTo(otherwise, cases);
    }

    private void switchTo(Label otherwise, Label[] cases) {
        pop(1);
        jumpTo(otherwise);
        Stream.of(cases).forEach(this::jumpTo);
        reachable = false;
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, @Nullable String type) {
        stacksAtJumps.put(handler, List.of(OTHER));
    }

    @Override
    public void visitLabel(Label label) {
        if (reachable) {
            jumpTo(label);
        }
        stack = new ArrayList<>(stacksAtJumps.getOrDefault(label, List.of()));
        reachable = true;
    }

    private void jumpTo(Label target) {
        stacksAtJumps.merge(target, List.copyOf(stack), CallFinder::whatBothHave);
    }

    private static List<Integer> whatBothHave(List<Integer> first, List<Integer> second) {
        return IntStream.range(0, Math.min(first.size(), second.size()))
                .mapToObj(slot -> first.get(slot).equals(second.get(slot)) ? first.get(slot) : Integer.valueOf(OTHER))
                .toList();
    }

    private void grow(int slots) {
        if (slots < 0) {
            pop(-slots);
        } else {
            stack.addAll(Collections.nCopies(slots, OTHER));
        }
    }

    /** Code that only a jump from further on leads to starts with an unknown stack, so there may be too few slots. */
    private List<Integer> pop(int slots) {
        stack.addAll(0, Collections.nCopies(Math.max(0, slots - stack.size()), OTHER));
        List<Integer> top = stack.subList(stack.size() - slots, stack.size());
        List<Integer> popped = List.copyOf(top);
        top.clear();
        return popped;
    }
}
