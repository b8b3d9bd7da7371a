package io.github.concurrencylimiter.spring.method.check.bytecode;

import io.github.concurrencylimiter.spring.method.check.bytecode.Bytecode.Call;
import io.github.concurrencylimiter.spring.method.declaration.Hierarchy;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Type;

/** The code that runs with one bean as {@code this}: its class, its supertypes, and the classes nested in those. */
public final class BeanCode {

    private final Bytecode bytecode;
    private final Map<String, Class<?>> types = new LinkedHashMap<>();

    /** Generated ones too. For each signature, the methods of classes come first, nearest first. */
    private final Map<String, List<Method>> methods = new HashMap<>();

    public BeanCode(Hierarchy hierarchy) {
        bytecode = new Bytecode(hierarchy.beanClass().getClassLoader());
        hierarchy.types().stream()
                .sorted(Comparator.comparing(Class::isInterface))
                .forEach(type -> {
                    types.put(Type.getInternalName(type), type);
                    for (Method method : type.getDeclaredMethods()) {
                        methods.computeIfAbsent(Bytecode.signatureOf(method), unused -> new ArrayList<>())
                                .add(method);
                    }
                });
    }

    /** The method of the bean that a call on the bean, or a static call, would run. */
    public @Nullable Method resolve(Call call) {
        Class<?> owner = types.get(call.owner());
        if (owner == null) {
            return null;
        }
        List<Method> candidates = methods.getOrDefault(call.signature(), List.of());
        Optional<Method> named = candidates.stream()
                .filter(method -> method.getDeclaringClass().isAssignableFrom(owner))
                .findFirst();
        return named.filter(method -> !call.virtual() || Modifier.isPrivate(method.getModifiers()))
                .or(() -> candidates.stream()
                        .filter(method -> call.virtual() && !Modifier.isPrivate(method.getModifiers()))
                        .findFirst())
                .orElse(null);
    }

    public boolean isNested(String internalName) {
        return !types.containsKey(internalName)
                && types.keySet().stream().anyMatch(outer -> internalName.startsWith(outer + "$"));
    }

    /** The calls of each method of a class, by signature. The JDK's own classes are not read. */
    public Map<String, List<Call>> methodsOf(String internalName) {
        return internalName.startsWith("java/") ? Map.of() : bytecode.methodsOf(internalName);
    }

    /** The calls of all the constructors of one of the bean's types. */
    public List<Call> callsOfConstructors(Class<?> type) {
        return methodsOf(Type.getInternalName(type)).entrySet().stream()
                .filter(method -> method.getKey().startsWith("<init>"))
                .flatMap(method -> method.getValue().stream())
                .toList();
    }

    /** The signatures of all that the bean's own types call, on any receiver. */
    public Set<String> calledSignatures() {
        return types.keySet().stream()
                .flatMap(type -> methodsOf(type).values().stream())
                .flatMap(List::stream)
                .map(Call::signature)
                .collect(Collectors.toSet());
    }
}
