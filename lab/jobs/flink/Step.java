package com.example.flink;

import org.apache.flink.api.common.functions.RichMapFunction;

/** One operator of a {@link Pipeline}. Steps have everyday names, so that a log doesn't give its fault away. */
public abstract class Step extends RichMapFunction<Long, Long> {
    protected String argument;

    static Step named(String name, String argument) throws ReflectiveOperationException {
        Step step = (Step) Class.forName(Steps.class.getName() + "$" + name).getConstructor().newInstance();
        step.argument = argument;
        return step;
    }

    abstract void process(long row) throws Exception;

    int number() {
        return Integer.parseInt(argument);
    }

    int attempt() {
        return getRuntimeContext().getTaskInfo().getAttemptNumber();
    }

    @Override
    public Long map(Long row) throws Exception {
        process(row);
        return row;
    }
}
